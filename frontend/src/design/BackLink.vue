<script setup lang="ts">
import { ArrowLeft } from '@lucide/vue'
import type { RouteLocationRaw } from 'vue-router'

defineProps<{ to: RouteLocationRaw }>()
</script>

<template>
  <RouterLink class="back row" :to><ArrowLeft /><slot /></RouterLink>
</template>

<style scoped>
.back {
  justify-self: start;
  margin-bottom: -12px;
  text-decoration: none;
}
</style>
