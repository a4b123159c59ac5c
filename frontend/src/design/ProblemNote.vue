<script setup lang="ts">
import { CircleAlert } from '@lucide/vue'

defineProps<{ text?: string }>()
</script>

<template>
  <div v-if="text" class="problem row" role="alert">
    <CircleAlert class="danger" />
    <span class="grow">{{ text }}</span>
    <slot />
  </div>
</template>

<style scoped>
.problem {
  padding: 10px 12px;
  border-radius: 8px;
  background: color-mix(in srgb, var(--danger) 10%, var(--page));
}
</style>
