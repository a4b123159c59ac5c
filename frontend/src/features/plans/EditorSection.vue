<script setup lang="ts">
import ProblemNote from '@/design/ProblemNote.vue'

defineProps<{ title: string; lead: string; problems: string[] }>()
</script>

<template>
  <section class="card stack" :aria-label="title">
    <header>
      <h2>{{ title }}</h2>
      <p class="muted">{{ lead }}</p>
    </header>
    <slot />
    <ProblemNote v-for="text in problems" :key="text" :text />
  </section>
</template>

<style scoped>
section {
  padding: clamp(12px, 3vw, 24px);
}
h2 {
  margin-bottom: 4px;
}
</style>
