<script setup lang="ts">
import { CircleCheck, CircleMinus, CircleX } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import { useRunWords } from '@/features/plan-runs/words'
import AnswerText from '@/features/portal/AnswerText.vue'

import type { Graded } from './shapes'

const { graded } = defineProps<{ graded: Graded; title?: string }>()

const { t, n } = useI18n()
const { duration } = useRunWords()
const mark = computed(() => {
  if (graded.passed) return { icon: CircleCheck, tone: 'passed' }
  return graded.verdict === 'refused' ? { icon: CircleMinus, tone: 'warning' } : { icon: CircleX, tone: 'danger' }
})
const facts = computed(() => {
  const { documents, confidence, durationMs } = graded
  const sure = typeof confidence === 'number' && n(confidence, { maximumFractionDigits: 2 })
  const all = [...documents, sure && t('evaluation.results.confidence', { confidence: sure }), duration(durationMs)]
  return all.filter(Boolean).join(' · ')
})
</script>

<template>
  <div class="graded stack">
    <p v-if="title" class="eyebrow">{{ title }}</p>
    <p class="verdict row">
      <span class="row" :class="mark.tone"
        ><component :is="mark.icon" />{{ t(`evaluation.verdicts.${graded.verdict}`) }}</span
      >
      <span v-if="graded.fault" class="muted small">{{ t(`evaluation.faults.${graded.fault}`) }}</span>
    </p>
    <AnswerText
      v-if="graded.verdict !== 'refused'"
      :text="graded.answer"
      :citations="[]"
      :checks="[]"
      :quoted="!graded.isWritten"
      :draft="false"
    />
    <p v-if="graded.notice" class="warning small">{{ graded.notice }}</p>
    <p class="muted small">{{ facts }}</p>
  </div>
</template>

<style scoped>
.graded {
  gap: 4px;
  padding-inline-start: 12px;
  border-inline-start: 3px solid var(--line);
}
.verdict {
  flex-wrap: wrap;
  gap: 0 8px;
}
.verdict .row {
  gap: 6px;
  font-weight: 500;
}
.passed {
  color: var(--accent-strong);
}
.graded .answer {
  gap: 4px;
  font-size: inherit;
}
</style>
