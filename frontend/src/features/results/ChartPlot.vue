<script setup lang="ts">
import { BarChart, LineChart } from 'echarts/charts'
import { TooltipComponent } from 'echarts/components'
import { use, type EChartsCoreOption } from 'echarts/core'
import { useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Cell } from '@/api/types'
import { useTheme } from '@/design/theme'

import { plotted, type Chart } from './chart'
import { usePlot } from './plot'

const DAY_MS = 86_400_000

const props = defineProps<{ chart: Chart; colours: string[]; write: (cell: Cell, column: number) => string }>()

const { d, locale } = useI18n()
const theme = useTheme()

use([BarChart, LineChart, TooltipComponent])
usePlot(useTemplateRef('element'), option)

function option(width: number): EChartsCoreOption {
  const { type, labels, series } = props.chart
  const { muted, line, surface, text } = theme.palette
  // On a scale of time, a month without rows keeps its room.
  const dated = type === 'line' && labels.every((label) => /^\d{4}-\d\d(-\d\d)?$/.test(label))
  const compact = new Intl.NumberFormat(locale.value, { notation: 'compact', maximumSignificantDigits: 4 })
  const labelAxis = {
    ...(dated ? { type: 'time', minInterval: DAY_MS } : { type: 'category', data: labels, inverse: type === 'bar' }),
    axisLine: { lineStyle: { color: line } },
    axisTick: { show: false },
    axisLabel: {
      color: muted,
      hideOverlap: true,
      width: width * 0.3,
      overflow: 'truncate',
      ...(dated && { formatter: dateLabel }),
    },
  }
  const areWhole = series.every(({ cells }) => cells.every((cell) => Number.isInteger(plotted(cell) ?? 0)))
  const scales = series.some(({ scale }) => scale) ? [0, 1] : [0]
  const valueAxes = scales.map((scale) => {
    const own = series.flatMap((one, index) => (one.scale === scale ? [props.colours[index]] : []))
    return {
      type: 'value',
      minInterval: areWhole ? 1 : undefined,
      alignTicks: scale === 1,
      splitLine: { show: !scale, lineStyle: { color: line } },
      axisLabel: {
        color: scales.length > 1 && own.length === 1 ? own[0] : muted,
        hideOverlap: true,
        formatter: (value: number) => compact.format(value),
      },
    }
  })
  return {
    useUTC: true,
    color: props.colours,
    grid: { top: 8, right: 16, bottom: 4, left: 0, outerBoundsMode: 'same' },
    xAxis: type === 'bar' ? valueAxes : labelAxis,
    yAxis: type === 'bar' ? labelAxis : valueAxes,
    tooltip: {
      trigger: 'axis',
      confine: true,
      axisPointer: { type: type === 'bar' ? 'shadow' : 'line' },
      backgroundColor: surface,
      borderColor: line,
      textStyle: { color: text, fontSize: 12 },
      formatter: ([point]: { dataIndex: number }[]) => tip(point!.dataIndex),
    },
    series: series.map(({ cells, scale }) => ({
      type,
      data: cells.map((cell, index) => (dated ? [Date.parse(labels[index]!), plotted(cell)] : plotted(cell))),
      ...(type === 'bar'
        ? { xAxisIndex: scale, barMaxWidth: 18, itemStyle: { borderRadius: 3 } }
        : { yAxisIndex: scale, symbol: 'circle', showAllSymbol: true, symbolSize: labels.length > 60 ? 2 : 6 }),
    })),
  }
}

/** ECharts would name the months in English, and January by its year alone. */
function dateLabel(time: number): string {
  const date = new Date(time)
  const day = date.getUTCDate() > 1 ? 'numeric' : undefined
  const year = !day && date.getUTCMonth() === 0 ? 'numeric' : undefined
  return d(date, { year, month: 'short', day, timeZone: 'UTC' })
}

/** An element, because ECharts would take a string for HTML. */
function tip(index: number): HTMLElement {
  const values = props.chart.series
    .filter(({ cells }) => cells[index] !== null)
    .map(({ name, cells, column }) => `${name}: ${props.write(cells[index]!, column)}`)
  const textContent = [props.chart.labels[index], ...values].join('\n')
  return Object.assign(document.createElement('p'), { className: 'verbatim', textContent })
}
</script>

<template>
  <div ref="element" class="plot" />
</template>

<style scoped>
.plot {
  height: 100%;
}
</style>
