<script setup lang="ts">
import { computed, reactive } from 'vue'
import { useI18n } from 'vue-i18n'

import { FormError } from '@/api/requests'
import type { DataSource, Description } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'

import { readable } from '../policy'
import SynonymsField from './SynonymsField.vue'

const props = defineProps<{
  source: DataSource
  note?: Description
  title: string
  save: (note: Description) => Promise<void>
}>()

const { t } = useI18n()
const tables = readable(props.source)
const draft = reactive({
  table: '',
  description: '',
  synonyms: [] as string[],
  ...props.note,
  column: props.note?.column ?? '',
})
const columns = computed(() => [
  { value: '', label: t('data.descriptions.wholeTable') },
  ...(tables.get(draft.table) ?? []),
])

async function submit() {
  if (!draft.description.trim() && !draft.synonyms.length) throw new FormError(t('data.descriptions.blank'))
  await props.save({ ...draft, column: draft.column || null })
}
</script>

<template>
  <FormDialog wide :title :submit-label="t('common.save')" :action="submit">
    <div class="columns">
      <SelectField
        v-model="draft.table"
        :label="t('data.notes.table')"
        :options="[...tables.keys()]"
        @update:model-value="draft.column = ''"
      />
      <SelectField v-model="draft.column" optional :label="t('data.notes.column')" :options="columns" />
    </div>
    <TextField v-model="draft.description" optional type="textarea" :label="t('data.descriptions.text')" />
    <SynonymsField v-model="draft.synonyms" />
  </FormDialog>
</template>
