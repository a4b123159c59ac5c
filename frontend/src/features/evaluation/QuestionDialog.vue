<script setup lang="ts">
import { reactive, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import FormDialog from '@/design/FormDialog.vue'
import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'
import { pieces } from '@/features/settings/draft'

import type { SetQuestion } from './shapes'

const EXPECTED = ['answer', 'document', 'refusal'] as const

/** `id` is the set's. */
const { id, question } = defineProps<{ id: string; question?: SetQuestion }>()
const emit = defineEmits<{ saved: [question: SetQuestion]; close: [] }>()

const { t } = useI18n()
const expects = ref<(typeof EXPECTED)[number]>(
  question?.refusal ? 'refusal' : question && !question.answers?.length ? 'document' : 'answer',
)
const draft = reactive({
  question: question?.question ?? '',
  previous: question?.previous ?? '',
  answers: question?.answers?.map((answer) => answer.replaceAll('\n', ' ')).join('\n') ?? '',
  document: question?.document ?? '',
  kind: question?.kind ?? '',
})

async function save() {
  const refusal = expects.value === 'refusal'
  const body = {
    ...draft,
    refusal,
    answers: expects.value === 'answer' ? pieces(draft.answers, /\n/) : [],
    document: refusal ? null : draft.document,
    label: question?.label,
  }
  const request = question
    ? api.PUT('/api/admin/evaluation/sets/{id}/questions/{question}', {
        params: { path: { id, question: question.id } },
        body,
      })
    : api.POST('/api/admin/evaluation/sets/{id}/questions', { params: { path: { id } }, body })
  emit('saved', await unwrap(request))
}
</script>

<template>
  <FormDialog
    :title="t(question ? 'evaluation.questions.change' : 'evaluation.questions.add')"
    :submit-label="t('common.save')"
    :action="save"
    @close="emit('close')"
  >
    <TextField v-model="draft.question" :label="t('knowledge.trial.query')" />
    <SelectField
      v-model="expects"
      :label="t('evaluation.form.expects')"
      :options="EXPECTED.map((value) => ({ value, label: t(`evaluation.form.options.${value}`) }))"
    />
    <TextField
      v-if="expects === 'answer'"
      v-model="draft.answers"
      type="textarea"
      :label="t('evaluation.form.answers')"
      :hint="t('evaluation.form.answersHint')"
    />
    <TextField
      v-else-if="expects === 'document'"
      v-model="draft.document"
      :label="t('evaluation.form.document')"
      :hint="t('evaluation.form.documentHint')"
    />
    <TextField v-model="draft.previous" optional :label="t('playground.after')" :hint="t('playground.afterHint')" />
    <TextField v-model="draft.kind" optional :label="t('evaluation.form.kind')" :hint="t('evaluation.form.kindHint')" />
  </FormDialog>
</template>
