<script setup lang="ts">
import { useRoute } from 'vue-router'

import SourceList from './SourceList.vue'
import SourcePage from './SourcePage.vue'

const route = useRoute()
</script>

<template>
  <SourcePage v-if="route.query.source" :id="String(route.query.source)" :key="String(route.query.source)" />
  <SourceList v-else />
</template>
