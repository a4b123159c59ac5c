<script setup lang="ts">
import { computed, defineAsyncComponent, h } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Cell } from '@/api/types'
import LoadState from '@/design/LoadState.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import { useTheme } from '@/design/theme'

import type { Chart } from './chart'

// Each stands out from both the light and the dark page.
const COLOURS = ['#d9822b', '#5b82e0', '#c95c9e', '#8a9a2b', '#9470d8', '#d65a4f', '#7d8b94']

const props = defineProps<{ chart: Chart; write: (cell: Cell, column: number) => string; caption?: string }>()

const { t } = useI18n()
const theme = useTheme()
const ChartPlot = defineAsyncComponent({
  loader: () => import('./ChartPlot.vue'),
  loadingComponent: LoadState,
  errorComponent: () => h(ProblemNote, { text: t('results.chart.failed') }),
})
const colours = computed(() => [theme.palette.accent, ...COLOURS])
const title = computed(
  () =>
    props.caption ??
    t('results.chart.title', {
      measures: props.chart.measures.join(', '),
      groupings: props.chart.groupings.join(', '),
    }),
)
const height = computed(() => {
  const { type, labels, series } = props.chart
  return type === 'line' ? 240 : 56 + labels.length * (14 + 12 * series.length)
})
</script>

<template>
  <figure class="stack">
    <figcaption class="row small">
      <span class="eyebrow title" dir="auto">{{ title }}</span>
      <template v-if="chart.series.length > 1">
        <span v-for="({ name }, index) in chart.series" :key="index" class="key row">
          <span class="swatch" :style="{ background: colours[index] }" />
          <span class="truncate">{{ name }}</span>
        </span>
      </template>
    </figcaption>
    <div role="img" :aria-label="t(`results.chart.${chart.type}`, { title })" :style="{ height: `${height}px` }">
      <ChartPlot :chart :colours :write />
    </div>
    <p v-if="chart.series.some(({ scale }) => scale)" class="muted small">{{ t('results.chart.twoScales') }}</p>
    <p v-if="chart.isPartial" class="muted small">{{ t('results.chart.partial') }}</p>
  </figure>
</template>

<style scoped>
figure {
  gap: 8px;
  margin: 0;
  padding: 14px 16px;
}
figcaption {
  flex-wrap: wrap;
  gap: 4px 14px;
}
.title {
  min-width: 0;
  margin-inline-end: auto;
}
.key {
  gap: 6px;
  max-width: 200px;
}
.swatch {
  flex: none;
  width: 10px;
  height: 10px;
  border-radius: 3px;
}
</style>
