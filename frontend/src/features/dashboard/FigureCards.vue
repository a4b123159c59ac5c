<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Figures } from '@/api/types'
import FigureGrid from '@/design/FigureGrid.vue'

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
  <FigureGrid :cards="Object.entries(cards).map(([key, card]) => ({ name: t(`dashboard.figures.${key}`), ...card }))" />
</template>
