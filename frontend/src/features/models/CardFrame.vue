<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import ProblemNote from '@/design/ProblemNote.vue'

defineProps<{ name: string; problem: string }>()
defineEmits<{ submit: [] }>()
const { t } = useI18n()
</script>

<template>
  <form class="card" :aria-label="t(`models.${name}.title`)" @submit.prevent="$emit('submit')">
    <div class="fields stack">
      <header>
        <h2>{{ t(`models.${name}.title`) }}</h2>
        <p class="muted">{{ t(`models.${name}.lead`) }}</p>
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
