<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { QuestionForm } from './shapes'

const { question } = defineProps<{ question: QuestionForm }>()

const { t, locale } = useI18n()
const expected = computed(() => {
  if (question.refusal) return t('evaluation.expects.refusal')
  if (!question.answers?.length) return t('evaluation.expects.document', { document: question.document })
  const quoted = question.answers.map((text) => t('evaluation.expects.quoted', { text }))
  return t('evaluation.expects.answer', {
    answers: new Intl.ListFormat(locale.value, { type: 'disjunction' }).format(quoted),
  })
})
</script>

<template>
  <div>
    <p v-if="question.previous" class="muted small">
      {{ t('evaluation.questions.after', { question: question.previous }) }}
    </p>
    <p>
      <bdi>{{ question.question }}</bdi> <span v-if="question.kind" class="tag muted">{{ question.kind }}</span>
    </p>
    <p class="muted small">{{ expected }}</p>
  </div>
</template>

<style scoped>
bdi {
  font-weight: 500;
}
.tag {
  margin-inline-start: 4px;
  white-space: normal;
}
</style>
