<script setup lang="ts">
import ProblemNote from './ProblemNote.vue'

defineProps<{ title: string; lead: string; problem: string }>()
defineEmits<{ submit: [] }>()
</script>

<template>
  <form class="card" :aria-label="title" @submit.prevent="$emit('submit')">
    <div class="fields stack">
      <header>
        <h2>{{ title }}</h2>
        <p class="muted">{{ lead }}</p>
      </header>
      <slot />
      <ProblemNote :text="problem" />
    </div>
    <footer class="row"><slot name="footer" /></footer>
  </form>
</template>

<style scoped>
.fields {
  gap: 20px;
  padding: clamp(16px, 3vw, 24px);
}
h2 {
  margin-bottom: 4px;
}
footer {
  flex-wrap: wrap;
  justify-content: end;
  padding: 12px clamp(16px, 3vw, 24px);
  border-top: 1px solid var(--line);
}
</style>
