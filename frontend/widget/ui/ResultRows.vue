<script setup lang="ts">
import { computed } from 'vue'

import type { ResultTable } from '@/api/types'
import { formatterOf } from '@/features/results/cells'

import { useWidget } from '../state'

const MOST_ROWS = 200

const { table } = defineProps<{ table: ResultTable }>()

const { t, language } = useWidget()
const formatters = computed(() => table.columns.map((_, column) => formatterOf(table, column, language)))
const rows = computed(() => table.rows.slice(0, MOST_ROWS))
const side = (column: number) => (table.kinds[column] === 'number' ? 'right' : undefined)
</script>

<template>
  <div v-if="rows.length" class="table" tabindex="0" role="group" :aria-label="table.dataSource">
    <table>
      <thead>
        <tr>
          <th v-for="(name, column) in table.columns" :key="column" :data-align="side(column)">{{ name }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(row, at) in rows" :key="at">
          <td v-for="(cell, column) in row" :key="column" :data-align="side(column)">
            {{ cell === null ? '' : formatters[column]!(cell) }}
          </td>
        </tr>
      </tbody>
    </table>
  </div>
  <p v-if="table.isCut || table.rows.length > MOST_ROWS" class="line">{{ t('cut', { count: rows.length }) }}</p>
</template>
