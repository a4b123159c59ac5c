<script setup lang="ts">
import { LineChart, ScatterChart } from 'echarts/charts'
import { use } from 'echarts/core'
import { useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { useTheme } from '@/design/theme'
import { usePlot } from '@/features/results/plot'

import type { Curve, CurvePoint } from './shapes'

/** `own` and the model are places among the points: the run's own threshold, and the chosen one. */
const { curve, own } = defineProps<{ curve: Curve; own: number }>()
const chosen = defineModel<number>({ required: true })

const { t } = useI18n()
const theme = useTheme()
const element = useTemplateRef('element')
const place = ({ answered, wrong }: CurvePoint) => [answered, wrong]

use([LineChart, ScatterChart])
const { plot } = usePlot(element, () => {
  const { accent, muted, line, surface, text } = theme.palette
  const axis = {
    type: 'value',
    minInterval: 1,
    nameLocation: 'middle',
    nameTextStyle: { color: muted },
    axisLine: { show: false },
    axisTick: { show: false },
    axisLabel: { color: muted, hideOverlap: true },
    splitLine: { lineStyle: { color: line } },
  }
  return {
    grid: { top: 28, right: 16, bottom: 4, left: 0, outerBoundsMode: 'same', outerBoundsContain: 'all' },
    xAxis: { ...axis, name: t('evaluation.curve.answered'), nameGap: 28 },
    yAxis: { ...axis, name: t('evaluation.curve.counts.wrong'), nameGap: 28 },
    series: [
      { type: 'line', data: curve.points.map(place), color: accent, symbol: 'circle', symbolSize: 5 },
      {
        type: 'scatter',
        data: [place(curve.points[own]!)],
        symbolSize: 18,
        itemStyle: { color: surface, borderColor: text, borderWidth: 1.5, opacity: 1 },
        label: { show: true, position: 'top', align: 'right', color: text, formatter: () => t('evaluation.curve.own') },
        z: 4,
      },
      { type: 'scatter', data: [place(curve.points[chosen.value]!)], symbolSize: 13, color: accent, z: 5 },
    ].map((series) => ({ itemStyle: { opacity: 1 }, ...series, silent: true })),
  }
})

/** The points lie too close to hit one, so the nearest is taken. */
function choose({ clientX, clientY }: MouseEvent) {
  const { left, top } = element.value!.getBoundingClientRect()
  const distances = curve.points.map((point) => {
    const [x, y] = plot.value!.convertToPixel('grid', place(point))
    return Math.hypot(left + x! - clientX, top + y! - clientY)
  })
  chosen.value = distances.indexOf(Math.min(...distances))
}
</script>

<template>
  <div ref="element" class="curve" @click="choose" />
</template>

<style scoped>
.curve {
  height: 100%;
}
.curve :deep(div) {
  cursor: pointer !important;
}
</style>
