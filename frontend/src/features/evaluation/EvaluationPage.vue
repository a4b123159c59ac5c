<script setup lang="ts">
import { useRoute } from 'vue-router'

import RunPage from './RunPage.vue'
import SetList from './SetList.vue'
import SetPage from './SetPage.vue'

const route = useRoute()
</script>

<template>
  <RunPage v-if="route.query.run" :id="String(route.query.run)" :key="String(route.query.run)" />
  <SetPage v-else-if="route.query.set" :id="String(route.query.set)" :key="String(route.query.set)" />
  <SetList v-else />
</template>
