<script setup lang="ts">
import type { Component } from 'vue'

defineProps<{ icon: Component; title: string; text?: string }>()
</script>

<template>
  <div class="empty">
    <span class="icon-badge"><component :is="icon" /></span>
    <h2>{{ title }}</h2>
    <p v-if="text" class="muted">{{ text }}</p>
    <div v-if="$slots.default" class="actions row"><slot /></div>
  </div>
</template>

<style scoped>
.empty {
  display: grid;
  justify-items: center;
  gap: 6px;
  max-width: 440px;
  margin: auto;
  padding: 40px 16px;
  text-align: center;
  overflow-wrap: anywhere;
}
.icon-badge {
  margin-bottom: 8px;
}
.actions {
  margin-top: 12px;
}
</style>
