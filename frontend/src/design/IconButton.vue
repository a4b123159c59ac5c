<script setup lang="ts">
import type { Component } from 'vue'

/** With `download`, it is a link to that file. */
defineProps<{ icon: Component; label: string; download?: string }>()
</script>

<template>
  <a v-if="download" :href="download" download class="icon-button" :aria-label="label" :title="label">
    <component :is="icon" />
  </a>
  <button v-else type="button" class="icon-button" :aria-label="label" :title="label">
    <component :is="icon" />
  </button>
</template>

<style scoped>
.icon-button {
  display: inline-grid;
  flex: none;
  place-items: center;
  width: 32px;
  height: 32px;
  border-radius: 8px;
  color: var(--muted);
  outline-offset: -2px;
}
.icon-button:disabled {
  opacity: 0.35;
  cursor: default;
}
.icon-button:not(:disabled):hover {
  background: var(--hover);
  color: var(--text);
}
@media (pointer: coarse) {
  .icon-button {
    width: 40px;
    height: 40px;
  }
}
</style>
