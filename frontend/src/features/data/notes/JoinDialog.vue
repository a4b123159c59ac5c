<script setup lang="ts">
import { NButton } from 'naive-ui'
import { reactive } from 'vue'
import { useI18n } from 'vue-i18n'

import type { DataSource, Join } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import SelectField from '@/design/SelectField.vue'

import { readable } from '../policy'

const props = defineProps<{ source: DataSource; note?: Join; title: string; save: (note: Join) => Promise<void> }>()

const { t } = useI18n()
const tables = readable(props.source)
const draft = reactive(structuredClone(props.note) ?? { table: '', columns: [''], toTable: '', toColumns: [''] })

function resize(length: number) {
  const fitted = (columns: string[]) => Array.from({ length }, (_, index) => columns[index] ?? '')
  Object.assign(draft, { columns: fitted(draft.columns), toColumns: fitted(draft.toColumns) })
}
</script>

<template>
  <FormDialog wide :title :submit-label="t('common.save')" :action="() => save(draft)">
    <p class="muted">{{ t('data.joins.direction') }}</p>
    <div class="columns">
      <SelectField v-model="draft.table" :label="t('data.notes.table')" :options="[...tables.keys()]" />
      <SelectField v-model="draft.toTable" :label="t('data.joins.toTable')" :options="[...tables.keys()]" />
      <template v-for="(_, index) in draft.columns" :key="index">
        <SelectField
          v-model="draft.columns[index]!"
          :label="t('data.notes.column')"
          :options="tables.get(draft.table) ?? []"
        />
        <SelectField
          v-model="draft.toColumns[index]!"
          :label="t('data.joins.toColumn')"
          :options="tables.get(draft.toTable) ?? []"
        />
      </template>
    </div>
    <div class="row">
      <NButton size="small" @click="resize(draft.columns.length + 1)">{{ t('data.joins.more') }}</NButton>
      <NButton v-if="draft.columns.length > 1" size="small" @click="resize(draft.columns.length - 1)">{{
        t('data.joins.fewer')
      }}</NButton>
    </div>
  </FormDialog>
</template>
