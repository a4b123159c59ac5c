<script setup lang="ts">
import { Play } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { reactive, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useSubmission } from '@/api/requests'
import type { DataSource, Example, ResultTable } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import TextField from '@/design/TextField.vue'
import ResultView from '@/features/results/ResultView.vue'

const props = defineProps<{
  source: DataSource
  note?: Example
  title: string
  save: (note: Example) => Promise<void>
}>()

const { t } = useI18n()
const draft = reactive({ question: '', sql: '', ...props.note })
const tried = shallowRef<{ sql: string; table: ResultTable }>()
const {
  busy,
  problem,
  submit: run,
} = useSubmission(async () => {
  const { sql } = draft
  tried.value = undefined
  const table = await unwrap(
    api.POST('/api/admin/data-sources/{id}/query', { params: { path: { id: props.source.id } }, body: { sql } }),
  )
  tried.value = { sql, table }
})

function submit() {
  problem.value = ''
  return props.save(draft)
}
</script>

<template>
  <FormDialog wide :title :submit-label="t('common.save')" :action="submit">
    <TextField v-model="draft.question" :label="t('data.examples.question')" />
    <TextField
      v-model="draft.sql"
      code
      type="textarea"
      :label="t('results.sql')"
      :hint="t('data.examples.sqlHint', { dialect: t(`data.dialect.${source.dialect}`) })"
    />
    <div>
      <NButton :loading="busy" :disabled="!draft.sql.trim()" @click="run"
        ><template #icon><Play /></template>{{ t('data.examples.try') }}</NButton
      >
    </div>
    <ProblemNote :text="problem" />
    <ResultView v-if="tried?.sql === draft.sql" :table="tried.table" />
  </FormDialog>
</template>
