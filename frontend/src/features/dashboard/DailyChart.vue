<script setup lang="ts">
import { ChartLine } from '@lucide/vue'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Cell, Dashboard, Figures } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import type { Chart } from '@/features/results/chart'
import ResultChart from '@/features/results/ResultChart.vue'

const MEASURES = {
  questions: ['answered', 'notFound', 'questions'],
  latency: ['p50Ms', 'p95Ms'],
  tokens: ['inputTokens', 'outputTokens'],
} satisfies Record<string, (keyof Figures)[]>

const props = defineProps<{ dashboard: Dashboard }>()

const { t, n, d } = useI18n()
const shown = ref<keyof typeof MEASURES>('questions')

const chart = computed<Chart>(() => {
  const { days } = props.dashboard
  const unit = shown.value === 'latency' ? 1000 : 1
  return {
    type: 'line',
    measures: [],
    groupings: [],
    labels: days.map(({ day }) => d(new Date(day), { month: 'short', day: 'numeric', timeZone: 'UTC' })),
    series: MEASURES[shown.value].map((key, column) => ({
      name: t(`dashboard.chart.series.${key}`),
      column,
      cells: days.map(({ figures }) => figures[key] && figures[key] / unit),
      scale: 0,
    })),
    isPartial: false,
  }
})

const write = (cell: Cell) => n(Number(cell), shown.value === 'latency' ? { style: 'unit', unit: 'second' } : {})
</script>

<template>
  <section class="card" :aria-label="t('dashboard.chart.title')">
    <template v-if="dashboard.total.questions">
      <div class="tabs">
        <button v-for="(_, name) in MEASURES" :key="name" :aria-current="name === shown" @click="shown = name">
          {{ t(`dashboard.chart.tabs.${name}`) }}
        </button>
      </div>
      <ResultChart :chart :write :caption="t(`dashboard.chart.captions.${shown}`)" />
    </template>
    <EmptyState v-else :icon="ChartLine" :title="t('dashboard.chart.empty')" :text="t('dashboard.chart.emptyText')" />
  </section>
</template>

<style scoped>
.tabs {
  margin: 0;
  padding: 4px 16px 0;
}
</style>
