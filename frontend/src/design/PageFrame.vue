<script setup lang="ts">
import { usePageTitle } from './title'

const props = defineProps<{ title: string; lead: string }>()
usePageTitle(() => props.title)
</script>

<template>
  <div class="page stack">
    <slot name="before" />
    <header class="row">
      <div class="words">
        <h1>{{ title }}</h1>
        <p class="muted">{{ lead }}</p>
      </div>
      <slot name="actions" />
    </header>
    <slot />
  </div>
</template>

<style scoped>
.page {
  gap: 24px;
  max-width: 1080px;
  min-height: 100%;
  margin-inline: auto;
  padding: clamp(20px, 4vw, 48px) clamp(16px, 4vw, 48px);
}
header {
  flex-wrap: wrap;
  gap: 16px;
}
.words {
  flex: 1 1 280px;
  min-width: 0;
}
h1 {
  margin-bottom: 4px;
}
</style>
