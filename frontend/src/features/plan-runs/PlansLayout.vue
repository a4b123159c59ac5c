<script setup lang="ts">
import PortalPage from '@/features/portal/PortalPage.vue'
</script>

<template>
  <PortalPage><RouterView :key="$route.path" /></PortalPage>
</template>
