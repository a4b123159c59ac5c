<script setup lang="ts">
import { CircleCheck, MessageSquareText, ThumbsDown } from '@lucide/vue'
import { shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Citation, Gap } from '@/api/types'
import DocumentViewer from '@/features/viewer/DocumentViewer.vue'

defineProps<{ question: Gap['questions'][number] }>()

const { t, n } = useI18n()
const opened = shallowRef<Citation>()
</script>

<template>
  <div class="question stack">
    <div>
      <p dir="auto">{{ question.text }}</p>
      <p class="muted small">
        {{ t('feedback.gaps.asked', { count: n(question.count) }, question.count) }} ·
        <RouterLink :to="{ name: 'playground', query: { question: question.text } }">{{
          t('feedback.gaps.explain')
        }}</RouterLink>
      </p>
    </div>
    <p v-if="question.rejectedAnswer" class="said muted">
      <ThumbsDown role="img" :aria-label="t('feedback.gaps.rejected')" />
      <span class="verbatim" dir="auto">{{ question.rejectedAnswer }}</span>
    </p>
    <p v-for="(comment, index) in question.comments" :key="index" class="said">
      <MessageSquareText class="muted" role="img" :aria-label="t('feedback.ratings.comment')" />
      <span class="verbatim" dir="auto">{{ comment }}</span>
    </p>
    <div v-if="question.answer" class="said">
      <CircleCheck class="found" role="img" :aria-label="t('feedback.gaps.found')" />
      <div>
        <p class="verbatim" dir="auto">{{ question.answer.text }}</p>
        <button
          v-for="citation in question.answer.citations"
          :key="citation.number"
          class="source found small"
          @click="opened = citation"
        >
          {{ citation.document }}
        </button>
        <p v-if="question.open" class="warning small">
          {{ t('feedback.gaps.stillOpen', { open: n(question.open), count: n(question.count) }) }}
        </p>
      </div>
    </div>
    <DocumentViewer
      v-if="opened?.documentId"
      :label="t('viewer.label')"
      :document-id="opened.documentId"
      :name="opened.document"
      :citation="opened"
      evidence
      @close="opened = undefined"
    />
  </div>
</template>

<style scoped>
.question {
  gap: 6px;
  padding-inline-start: 12px;
  border-inline-start: 2px solid var(--line);
}
.said {
  display: flex;
  gap: 8px;
}
.said .lucide {
  margin-top: 3px;
}
.found {
  color: var(--accent);
}
.source {
  min-height: 24px;
  margin-inline-end: 12px;
  text-decoration: underline;
}
</style>
