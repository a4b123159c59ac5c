<script setup lang="ts">
import { NButton } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Gap } from '@/api/types'

import GapQuestion from './GapQuestion.vue'

const { gap } = defineProps<{ gap: Gap }>()
defineEmits<{ answer: []; change: [how: 'dismiss' | 'reopen'] }>()

const { t, n, d } = useI18n()
const when = (time: string) => ({ date: d(new Date(time), { dateStyle: 'medium', timeStyle: 'short' }) })
const counted = (text: string, count: number) => t(`feedback.gaps.${text}`, { count: n(count) }, count)
const title = computed(() => gap.questions[0]!.text)
const facts = computed(() =>
  [
    gap.questions.length > 1 && counted('wordings', gap.questions.length),
    t('feedback.gaps.lastAsked', when(gap.lastAskedAt)),
    gap.status === 'open' && gap.checkedAt && t('feedback.gaps.checked', when(gap.checkedAt)),
  ]
    .filter(Boolean)
    .join(' · '),
)
</script>

<template>
  <details class="gap">
    <summary>
      <span class="title" dir="auto">{{ title }}</span>
      <span class="facts row">
        <span v-if="gap.refusals" class="tag warning">{{ counted('refusals', gap.refusals) }}</span>
        <span v-if="gap.thumbsDown" class="tag danger">{{ counted('thumbsDown', gap.thumbsDown) }}</span>
        <span v-if="gap.writtenAnswerId" class="tag">{{ t('feedback.gaps.written') }}</span>
        <span class="muted small">{{ facts }}</span>
      </span>
    </summary>
    <div class="questions stack">
      <GapQuestion v-for="question in gap.questions" :key="question.runId" :question />
    </div>
  </details>
  <div class="buttons row" role="group" :aria-label="title">
    <NButton v-if="gap.status === 'open' || gap.writtenAnswerId" size="small" @click="$emit('answer')">
      {{ t(gap.writtenAnswerId ? 'feedback.answers.edit' : 'feedback.answers.write') }}
    </NButton>
    <NButton size="small" quaternary @click="$emit('change', gap.status === 'open' ? 'dismiss' : 'reopen')">
      {{ t(gap.status === 'open' ? 'feedback.gaps.dismiss' : 'feedback.gaps.reopen') }}
    </NButton>
  </div>
</template>

<style scoped>
.gap {
  flex: 1 1 400px;
  min-width: 0;
  padding-inline-start: 16px;
}
summary {
  list-style-position: outside;
  cursor: pointer;
}
summary::marker {
  color: var(--muted);
}
.title {
  display: block;
  max-height: 3lh;
  overflow: hidden;
  font-weight: 500;
}
.facts {
  flex-wrap: wrap;
  gap: 4px 6px;
  margin-top: 4px;
}
.questions {
  margin-block: 14px 4px;
}
.buttons {
  align-self: start;
  margin-inline-start: auto;
}
</style>
