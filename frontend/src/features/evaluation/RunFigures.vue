<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import FigureGrid from '@/design/FigureGrid.vue'
import { useRunWords } from '@/features/plan-runs/words'

import type { Report, SetRun } from './shapes'
import { useReportWords } from './words'

const { report, changes } = defineProps<{ report: Report; changes: SetRun['changes'] }>()

const { t, n } = useI18n()
const { duration } = useRunWords()
const { percent, range } = useReportWords()

const cards = computed(() => {
  if (changes) {
    return (['better', 'worse', 'different', 'same'] as const).map((change) => ({
      name: t(`evaluation.changes.${change}.name`),
      value: n(changes[change]),
      note: t(`evaluation.changes.${change}.text`),
    }))
  }
  const { passed, overall, answerable, latency } = report
  const rates = [
    ['passed', passed, overall],
    ['wrong', overall.wrong, overall],
    ['missed', answerable.refused, answerable],
  ] as const
  return [
    ...rates.map(([key, rate, { questions }]) => ({
      name: t(`evaluation.report.cards.${key}`),
      value: percent(rate.share),
      note:
        rate.share === null
          ? ''
          : t('evaluation.report.likely', { count: n(rate.count), total: n(questions), range: range(rate) }),
    })),
    {
      name: t('dashboard.figures.latency'),
      value: latency ? duration(latency.p50Ms) : '–',
      note: latency ? t('dashboard.figures.slowest', { time: duration(latency.p95Ms) }) : '',
    },
  ]
})
</script>

<template>
  <FigureGrid :cards />
</template>
