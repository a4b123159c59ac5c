<script setup lang="ts">
import { computed, h, type FunctionalComponent } from 'vue'

import { layOut, type Stretch } from './passage'

const props = defineProps<{ text: string; quote?: string }>()

const blocks = computed(() => layOut(props.text, props.quote))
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
