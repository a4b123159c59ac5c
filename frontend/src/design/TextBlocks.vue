<script setup lang="ts">
import { h, type FunctionalComponent } from 'vue'

import type { Block, Stretch } from './passage'

defineProps<{ blocks: Block[] }>()

const MarkedText: FunctionalComponent<{ stretch: Stretch }> = ({ stretch: { before, marked, after } }) => [
  before,
  marked && h('mark', marked),
  after,
]
</script>

<template>
  <div class="passage stack" dir="auto">
    <template v-for="(block, index) in blocks" :key="index">
      <p v-if="'text' in block" class="verbatim"><MarkedText :stretch="block.text" /></p>
      <ul v-else-if="'items' in block" class="plain-list">
        <li v-for="({ depth, marker, text }, line) in block.items" :key="line" :style="{ '--depth': depth }">
          <span class="marker muted">{{ marker === '-' ? '•' : marker }}</span>
          <span class="grow"><MarkedText :stretch="text" /></span>
        </li>
      </ul>
      <div v-else class="table">
        <table>
          <thead>
            <tr>
              <th v-for="(cell, column) in block.header" :key="column"><MarkedText :stretch="cell" /></th>
            </tr>
          </thead>
          <tbody>
            <tr v-for="(cells, row) in block.rows" :key="row">
              <td v-for="(cell, column) in cells" :key="column"><MarkedText :stretch="cell" /></td>
            </tr>
          </tbody>
        </table>
      </div>
    </template>
  </div>
</template>

<style scoped>
.passage {
  gap: 12px;
  line-height: 1.7;
}
li {
  display: flex;
  gap: 6px;
  padding-inline-start: calc(var(--depth) * 20px);
}
.marker {
  min-width: 14px;
}
.table {
  overflow-x: auto;
}
table {
  width: 100%;
  border-collapse: collapse;
  line-height: 1.5;
}
th,
td {
  padding: 7px 16px 7px 0;
  border-bottom: 1px solid var(--line);
  text-align: start;
  vertical-align: top;
}
th {
  font-size: var(--text-xs);
  font-weight: 600;
}
</style>
