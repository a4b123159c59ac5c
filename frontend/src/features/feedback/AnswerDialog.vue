<script setup lang="ts">
import { useMessage } from 'naive-ui'
import { computed, reactive, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { FormError, useErrorText, useLoaded } from '@/api/requests'
import type { Gap, WrittenAnswer } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'
import { useAudienceText } from '@/features/people/audience'

const MAX_QUESTIONS = 20
const MAX_TITLE_LENGTH = 60

const { gap, written } = defineProps<{ gap?: Gap; written?: WrittenAnswer }>()
const emit = defineEmits<{ saved: [] }>()

const { t } = useI18n()
const toast = useMessage()
const errorText = useErrorText()
const audienceText = useAudienceText()
const unanswered = (gap?.questions ?? []).filter(({ open }) => open).map(({ text }) => text.replace(/\s+/g, ' '))
const form = reactive({
  questions: [...new Set([...(written?.questions ?? []), ...unanswered])].slice(0, MAX_QUESTIONS).join('\n'),
  answer: written?.answer ?? '',
  title: [...(unanswered[0] ?? '').replace(/[\s?？؟.]+$/, '')].slice(0, MAX_TITLE_LENGTH).join(''),
  collection: '',
})
const { data: collections, error } = useLoaded(async () => {
  if (written) return undefined
  return (await unwrap(api.GET('/api/admin/knowledge/collections', { params: { query: { limit: 1000 } } }))).items
})
const collectionHint = computed(() => {
  const chosen = collections.value?.find(({ name }) => name === form.collection)
  if (chosen) return audienceText(chosen)
  return t(collections.value?.length === 0 ? 'feedback.answers.noCollection' : 'feedback.answers.collectionHint')
})

// Among several the admin must choose, since that decides who can read the answer.
watch(collections, (all) => all?.length === 1 && (form.collection = all[0]!.name))

async function save() {
  const questions = form.questions.split('\n').filter((line) => line.trim())
  if (!questions.length || questions.length > MAX_QUESTIONS)
    throw new FormError(t('feedback.answers.questionCount', { most: MAX_QUESTIONS }))
  await unwrap(
    written
      ? api.PUT('/api/admin/feedback/answers/{id}', {
          params: { path: { id: written.id } },
          body: { questions, answer: form.answer },
        })
      : api.POST('/api/admin/feedback/answers', { body: { ...form, questions, gapId: gap?.id } }),
  )
  toast.success(t(gap?.status === 'open' ? 'feedback.answers.savedForGap' : 'feedback.answers.saved'))
  emit('saved')
}
</script>

<template>
  <FormDialog
    :title="t(written ? 'feedback.answers.edit' : 'feedback.answers.write')"
    :submit-label="t('common.save')"
    :action="save"
    wide
  >
    <TextField
      v-model="form.questions"
      type="textarea"
      :label="t('feedback.answers.questions')"
      :hint="t('feedback.answers.questionsHint')"
    />
    <TextField
      v-model="form.answer"
      type="textarea"
      :label="t('feedback.answers.answer')"
      :hint="t('feedback.answers.answerHint')"
    />
    <div v-if="!written" class="columns">
      <TextField v-model="form.title" :label="t('feedback.answers.name')" :hint="t('feedback.answers.nameHint')" />
      <SelectField
        v-model="form.collection"
        :label="t('feedback.answers.collection')"
        :hint="collectionHint"
        :options="collections?.map(({ name }) => name) ?? []"
      />
    </div>
    <ProblemNote v-if="error" :text="errorText(error)" />
  </FormDialog>
</template>
