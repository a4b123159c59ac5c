<script setup lang="ts">
import { Search, SearchX } from '@lucide/vue'
import { NInput } from 'naive-ui'
import { computed, ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import type { TableOverview } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import PageStepper from '@/design/PageStepper.vue'

import { isAllowed, type Decision, type Edits } from './policy'
import TableRow from './TableRow.vue'

const PAGE_SIZE = 10

const props = defineProps<{ tables: TableOverview[]; edits: Edits }>()
const emit = defineEmits<{ table: [name: string, allowed: boolean]; column: [name: string, decision: Decision] }>()

const { t, n } = useI18n()
const filters = {
  all: () => true,
  allowed: (table: TableOverview) => isAllowed(table, props.edits),
  closed: (table: TableOverview) => !isAllowed(table, props.edits),
  new: ({ columns }: TableOverview) => columns.some(({ state }) => state === 'new'),
  secret: ({ columns }: TableOverview) => columns.some(({ isLikelySecret }) => isLikelySecret),
}
const typed = ref('')
const filter = ref<keyof typeof filters>('all')
const offset = ref(0)
const found = computed(() => {
  const search = typed.value.trim().toLowerCase()
  const matches = ({ name }: { name: string }) => name.toLowerCase().includes(search)
  const kept = props.tables.filter(filters[filter.value])
  return [...kept.filter(matches), ...kept.filter((table) => !matches(table) && table.columns.some(matches))]
})
const allowedCount = computed(() => props.tables.filter(filters.allowed).length)
const allFound = computed({
  get: () => found.value.every(filters.allowed),
  set: (allowed) => found.value.forEach(({ name }) => emit('table', name, allowed)),
})

watch([typed, filter], () => (offset.value = 0))
</script>

<template>
  <div class="chooser stack">
    <div class="filters row">
      <NInput
        v-model:value="typed"
        class="search"
        clearable
        :placeholder="t('data.tables.search')"
        :input-props="{ 'aria-label': t('data.tables.search') }"
        @keydown.enter.prevent
      >
        <template #prefix><Search class="muted" /></template>
      </NInput>
      <select v-model="filter" :aria-label="t('data.tables.show')">
        <option v-for="(_, name) in filters" :key="name" :value="name">{{ t(`data.tables.filter.${name}`) }}</option>
      </select>
    </div>
    <div v-if="found.length" class="card divided">
      <div class="all row">
        <label class="row">
          <input v-model="allFound" type="checkbox" :indeterminate="!allFound && found.some(filters.allowed)" />
          {{ t(found.length < tables.length ? 'data.tables.allFound' : 'data.tables.all', { count: n(found.length) }) }}
        </label>
        <span class="muted small" role="status">{{
          t('data.state.open', { allowed: n(allowedCount), total: n(tables.length) }, tables.length)
        }}</span>
      </div>
      <ul class="plain-list divided" :aria-label="t('data.tables.title')">
        <TableRow
          v-for="table in found.slice(offset, offset + PAGE_SIZE)"
          :key="table.name"
          :table
          :edits
          @allow="emit('table', table.name, $event)"
          @column="(name, decision) => emit('column', name, decision)"
        />
      </ul>
    </div>
    <div v-else class="card">
      <EmptyState :icon="SearchX" :title="t(tables.length ? 'data.tables.noMatch' : 'data.tables.none')" />
    </div>
    <PageStepper v-model:offset="offset" :total="found.length" :size="PAGE_SIZE" />
  </div>
</template>

<style scoped>
.chooser {
  gap: 10px;
}
.filters,
.all {
  flex-wrap: wrap;
  justify-content: space-between;
}
.search {
  flex: 1 1 200px;
}
.all {
  padding: 10px 14px;
}
label {
  gap: 12px;
  font-weight: 500;
}
</style>
