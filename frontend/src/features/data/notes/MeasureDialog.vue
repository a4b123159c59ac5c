<script setup lang="ts">
import { reactive } from 'vue'
import { useI18n } from 'vue-i18n'

import type { DataSource, Measure } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'

import { readable } from '../policy'
import SynonymsField from './SynonymsField.vue'

const props = defineProps<{
  source: DataSource
  note?: Measure
  title: string
  save: (note: Measure) => Promise<void>
}>()

const { t } = useI18n()
const tables = readable(props.source)
const draft = reactive<Required<Measure>>({
  name: '',
  table: '',
  expression: '',
  aggregate: 'sum',
  synonyms: [],
  ...props.note,
})
const aggregates = (['sum', 'average', 'minimum', 'maximum'] as const).map((value) => ({
  value,
  label: t(`data.measures.${value}`),
}))
</script>

<template>
  <FormDialog wide :title :submit-label="t('common.save')" :action="() => save(draft)">
    <TextField v-model="draft.name" :label="t('data.name')" :hint="t('data.measures.nameHint')" />
    <div class="columns">
      <SelectField v-model="draft.table" :label="t('data.notes.table')" :options="[...tables.keys()]" />
      <SelectField v-model="draft.aggregate" :label="t('data.measures.aggregate')" :options="aggregates" />
    </div>
    <TextField
      v-model="draft.expression"
      code
      :label="t('data.measures.expression')"
      :hint="t('data.measures.expressionHint')"
    />
    <p v-if="tables.has(draft.table)" class="muted small">
      {{ t('data.measures.columns', { columns: tables.get(draft.table)!.join(', ') }) }}
    </p>
    <SynonymsField v-model="draft.synonyms" />
  </FormDialog>
</template>
