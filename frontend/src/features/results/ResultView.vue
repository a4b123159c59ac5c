<script setup lang="ts">
import { ChevronRight, Database, Download, Scissors } from '@lucide/vue'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Cell, ResultTable } from '@/api/types'
import { appPath } from '@/basePath'

import { formatterOf } from './cells'
import { chooseChart } from './chart'
import ResultChart from './ResultChart.vue'
import ResultGrid from './ResultGrid.vue'
import SqlText from './SqlText.vue'

/** With a `runId`, the rows can be exported. */
const props = defineProps<{ table: ResultTable; runId?: string }>()

const { t, n, locale } = useI18n()
const sqlShown = ref(false)
const formatters = computed(() =>
  props.table.columns.map((_, column) => formatterOf(props.table, column, locale.value)),
)
const chart = computed(() => chooseChart(props.table, nameOf))
const count = computed(() => props.table.rows.length)

function nameOf(cell: Cell): string {
  if (cell === null) return t('results.absent')
  return typeof cell === 'boolean' ? t(cell ? 'results.yes' : 'results.no') : String(cell)
}

function write(cell: Cell, column: number): string {
  return cell === null || typeof cell === 'boolean' ? nameOf(cell) : formatters.value[column]!(cell)
}
</script>

<template>
  <section class="result card divided" :aria-label="t('results.title')">
    <ResultChart v-if="chart" :chart :write />
    <ResultGrid v-if="count" :table :write />
    <p v-else class="note muted">{{ t('results.empty') }}</p>
    <p v-if="table.isCut" class="note row warning" role="note">
      <Scissors />{{ t('results.cut', { count: n(count) }, count) }}
    </p>
    <footer class="row muted small">
      <span class="origin row">
        <Database />
        <span class="truncate">{{ t('results.origin', { source: table.dataSource, count: n(count) }, count) }}</span>
      </span>
      <button type="button" class="row" :aria-expanded="sqlShown" @click="sqlShown = !sqlShown">
        <ChevronRight :class="{ turned: sqlShown }" />{{ t('results.sql') }}
      </button>
      <a
        v-for="format in runId && count ? ['csv', 'xlsx'] : []"
        :key="format"
        class="row"
        download
        :href="appPath(`/api/chat/runs/${runId}/table.${format}`)"
        :aria-label="t('results.export', { format: t(`results.${format}`) })"
        ><Download />{{ t(`results.${format}`) }}</a
      >
    </footer>
    <SqlText v-if="sqlShown" :sql="table.sql" />
  </section>
</template>

<style scoped>
.result {
  overflow: hidden;
}
.note {
  padding: 10px 16px;
}
footer {
  flex-wrap: wrap;
  gap: 0 16px;
  padding: 6px 16px;
}
footer > * {
  gap: 6px;
  min-height: 28px;
  border-radius: 4px;
  color: inherit;
  text-decoration: none;
}
footer :is(a, button):hover {
  color: var(--text);
}
.origin {
  min-width: 0;
  margin-inline-end: auto;
}
.turned {
  rotate: 90deg;
}
</style>
