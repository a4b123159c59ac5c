<script setup lang="ts">
import { ChevronRight } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { TableOverview } from '@/api/types'

import { decisionOn, dotted, isAllowed, type Decision, type Edits } from './policy'

const props = defineProps<{ table: TableOverview; edits: Edits }>()
const emit = defineEmits<{ allow: [allowed: boolean]; column: [name: string, decision: Decision] }>()

const { t } = useI18n()
const unfolded = ref(false)
const allowed = computed({ get: () => isAllowed(props.table, props.edits), set: (value) => emit('allow', value) })
const columns = computed(() =>
  props.table.columns.map((column) => ({
    ...column,
    path: dotted(props.table, column),
    decision: decisionOn(props.table, column, props.edits),
  })),
)
const tags = computed(() => {
  const having = (decision: Decision) => columns.value.filter((column) => column.decision === decision)
  const counts = {
    new: having('new').length,
    exposed: having('allowed').filter(({ isLikelySecret }) => isLikelySecret).length,
    denied: having('denied').length,
  }
  return allowed.value ? Object.entries(counts).filter(([, count]) => count) : []
})
</script>

<template>
  <li>
    <div class="line row">
      <label class="row"
        ><input v-model="allowed" type="checkbox" /><span class="grow">{{ table.name }}</span></label
      >
      <span v-for="[name, count] in tags" :key="name" class="tag" :class="{ warning: name !== 'denied' }">{{
        t(`data.tables.tag.${name}`, count)
      }}</span>
      <button type="button" class="fold row muted small" :aria-expanded="unfolded" @click="unfolded = !unfolded">
        {{ t('data.tables.columns', columns.length) }}
        <span class="visually-hidden">{{ t('data.tables.of', { table: table.name }) }}</span>
        <ChevronRight :class="{ turned: unfolded }" />
      </button>
    </div>
    <ul v-if="unfolded" class="inside plain-list">
      <li v-if="!allowed" class="muted small">{{ t('data.tables.allowFirst') }}</li>
      <li v-for="column in columns" :key="column.name" class="row">
        <label class="row">
          <input
            type="checkbox"
            :aria-label="column.path"
            :checked="allowed && column.decision === 'allowed'"
            :disabled="!allowed"
            @change="emit('column', column.path, column.decision === 'allowed' ? 'denied' : 'allowed')"
          />
          <span class="grow"
            >{{ column.name }} <span class="muted small">{{ column.type }}</span></span
          >
        </label>
        <span v-if="column.isLikelySecret" class="tag warning">{{ t('data.tables.secret') }}</span>
        <template v-if="allowed && column.decision === 'new'">
          <span class="tag warning">{{ t('data.tables.new') }}</span>
          <NButton text size="tiny" type="primary" @click="emit('column', column.path, 'denied')">{{
            t('data.tables.deny')
          }}</NButton>
        </template>
      </li>
    </ul>
  </li>
</template>

<style scoped>
.line,
.inside li {
  flex-wrap: wrap;
  gap: 2px 8px;
}
.line {
  padding: 6px 8px 6px 14px;
}
label {
  gap: 12px;
  min-width: 0;
  min-height: 28px;
}
.fold {
  position: relative;
  gap: 4px;
  min-height: 28px;
  margin-inline-start: auto;
  border-radius: 4px;
}
.fold:hover {
  color: var(--text);
}
.turned {
  rotate: 90deg;
}
.inside {
  padding: 0 14px 10px 42px;
}
</style>
