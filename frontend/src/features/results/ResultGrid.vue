<script setup lang="ts">
import { ArrowDown, ArrowUp, ChevronsUpDown } from '@lucide/vue'
import { computed, ref, useTemplateRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Cell, ResultTable } from '@/api/types'
import PageStepper from '@/design/PageStepper.vue'

import { roleOf, sortRows } from './cells'

const PAGE_SIZE = 100
const ARROWS = { ascending: ArrowUp, descending: ArrowDown, none: ChevronsUpDown }

const props = defineProps<{ table: ResultTable; write: (cell: Cell, column: number) => string }>()

const { t, locale } = useI18n()
const scroller = useTemplateRef('scroller')
const order = ref<{ column: number; descending: boolean }>()
const offset = ref(0)
const sorted = computed(() =>
  order.value ? sortRows(props.table, order.value.column, order.value.descending, locale.value) : props.table.rows,
)
const roles = computed(() => props.table.columns.map((_, column) => roleOf(props.table, column)))

function direction(column: number) {
  if (order.value?.column !== column) return 'none'
  return order.value.descending ? 'descending' : 'ascending'
}

/** A third press brings back the query's own order. */
function sortBy(column: number) {
  const now = direction(column)
  order.value = now === 'descending' ? undefined : { column, descending: now === 'ascending' }
  offset.value = 0
}

watch([order, offset], () => (scroller.value!.scrollTop = 0))
</script>

<template>
  <div>
    <div ref="scroller" class="scroller" tabindex="0" role="group" :aria-label="t('results.table')">
      <table>
        <thead>
          <tr>
            <th
              v-for="(name, column) in table.columns"
              :key="column"
              scope="col"
              :class="roles[column]"
              :aria-sort="direction(column)"
            >
              <button type="button" class="row" @click="sortBy(column)">
                {{ name }}<component :is="ARROWS[direction(column)]" :class="direction(column)" />
              </button>
            </th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="(row, index) in sorted.slice(offset, offset + PAGE_SIZE)" :key="index">
            <td
              v-for="(cell, column) in row"
              :key="column"
              :class="[roles[column], { absent: cell === null, long: String(cell).length > 40 }]"
            >
              <bdi>{{ write(cell, column) }}</bdi>
            </td>
          </tr>
        </tbody>
      </table>
    </div>
    <PageStepper v-model:offset="offset" class="pages" :total="table.rows.length" :size="PAGE_SIZE" />
  </div>
</template>

<style scoped>
.scroller {
  /* Twelve months fit, and a longer result ends on half a row, which shows that it scrolls. */
  max-height: 496px;
  overflow: auto;
  outline-offset: -2px;
}
table {
  width: 100%;
  border-spacing: 0;
}
th {
  position: sticky;
  top: 0;
  padding: 0;
  background: var(--sidebar);
  font-size: var(--text-xs);
  font-weight: 600;
  white-space: nowrap;
}
th button {
  gap: 4px;
  width: 100%;
  padding: 9px 16px;
  outline-offset: -2px;
}
th .lucide {
  width: 13px;
  height: 13px;
  color: var(--accent);
}
th .none {
  color: var(--muted);
}
th.measure button {
  flex-direction: row-reverse;
}
td {
  padding: 7px 16px;
  border-top: 1px solid var(--line);
  vertical-align: top;
  white-space: nowrap;
}
td.measure {
  font-variant-numeric: tabular-nums;
  text-align: end;
}
td.long.category {
  min-width: 260px;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.absent {
  color: var(--muted);
  font-style: italic;
}
.pages {
  padding: 2px 8px;
  border-top: 1px solid var(--line);
}
@media (max-width: 600px) {
  td.category {
    white-space: normal;
  }
}
</style>
