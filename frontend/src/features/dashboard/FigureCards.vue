<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Figures } from '@/api/types'

const props = defineProps<{ figures: Figures }>()

const { t, n } = useI18n()
const seconds = (ms: number) =>
  n(ms / 1000, { style: 'unit', unit: 'second', maximumFractionDigits: ms < 1000 ? 2 : 1 })
const compact = (count: number) => n(count, { notation: 'compact', maximumFractionDigits: 1 })

const cards = computed(() => {
  const { questions, notFound, failed, answeredShare, p50Ms, p95Ms, inputTokens, outputTokens } = props.figures
  const none = { value: '–', note: t('dashboard.figures.none') }
  return {
    questions: { value: n(questions), note: t('dashboard.figures.failed', { number: n(failed) }) },
    answered:
      answeredShare === null
        ? none
        : {
            value: n(answeredShare, { style: 'percent' }),
            note: t('dashboard.figures.notFound', { number: n(notFound) }),
          },
    latency:
      p50Ms === null || p95Ms === null
        ? none
        : { value: seconds(p50Ms), note: t('dashboard.figures.slowest', { time: seconds(p95Ms) }) },
    tokens: {
      value: compact(inputTokens + outputTokens),
      note: t('dashboard.figures.inAndOut', { input: compact(inputTokens), output: compact(outputTokens) }),
    },
  }
})
</script>

<template>
  <dl>
    <div v-for="({ value, note }, name) in cards" :key="name" class="card">
      <dt class="eyebrow">{{ t(`dashboard.figures.${name}`) }}</dt>
      <dd class="value">{{ value }}</dd>
      <dd class="muted small">{{ note }}</dd>
    </div>
  </dl>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: repeat(4, minmax(0, 1fr));
  gap: 12px;
}
dl,
dd {
  margin: 0;
}
.card {
  padding: 16px;
}
.value {
  font-size: clamp(var(--text-xl), 2.6vw, var(--text-2xl));
  font-weight: 600;
  letter-spacing: -0.03em;
}
@media (max-width: 700px) {
  dl {
    grid-template-columns: repeat(2, minmax(0, 1fr));
  }
}
</style>
