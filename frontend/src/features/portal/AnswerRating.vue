<script setup lang="ts">
import { MessageSquareText, ThumbsDown, ThumbsUp } from '@lucide/vue'
import { NButton, NInput } from 'naive-ui'
import { nextTick, ref, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { useAttempt, useSubmission } from '@/api/requests'
import type { Rating } from '@/api/types'
import FormField from '@/design/FormField.vue'
import ProblemNote from '@/design/ProblemNote.vue'

import { useChat } from './chat'

const MAX_COMMENT_LENGTH = 2000
const THUMBS = [
  ['up', ThumbsUp],
  ['down', ThumbsDown],
] as const

const props = defineProps<{ runId: string; rating?: Rating }>()

const { t } = useI18n()
const chat = useChat()
const attempt = useAttempt()
const form = useTemplateRef('form')
const opener = useTemplateRef('opener')
const draft = ref<string>()
let isSending = false

async function press(thumb: Rating['thumb']) {
  if (isSending) return
  const rating = props.rating?.thumb === thumb ? undefined : { thumb, comment: props.rating?.comment ?? '' }
  isSending = true
  const isKept = await attempt(() => chat.rate(props.runId, rating))
  isSending = false
  if (isKept && !rating) draft.value = undefined
  else if (isKept && thumb === 'down') await openComment()
}

async function openComment() {
  draft.value ??= props.rating?.comment ?? ''
  await nextTick()
  form.value?.scrollIntoView({ block: 'nearest' })
  form.value?.querySelector('textarea')?.focus()
}

function closeComment() {
  draft.value = undefined
  problem.value = ''
  opener.value?.focus()
}

const { busy, problem, submit } = useSubmission(async () => {
  await chat.rate(props.runId, { thumb: props.rating!.thumb, comment: draft.value!.trim() })
  closeComment()
})
</script>

<template>
  <span class="thumbs row">
    <button
      v-for="[thumb, icon] in THUMBS"
      :key="thumb"
      class="thumb row"
      :aria-label="t(`feedback.thumbs.${thumb}`)"
      :title="t('feedback.rate.shared', { thumb: t(`feedback.thumbs.${thumb}`) })"
      :aria-pressed="rating?.thumb === thumb"
      @click="press(thumb)"
    >
      <component :is="icon" />
    </button>
  </span>
  <button v-if="rating" ref="opener" class="row" :aria-expanded="draft !== undefined" @click="openComment">
    <MessageSquareText />{{ t(rating.comment ? 'feedback.rate.editComment' : 'feedback.rate.addComment') }}
  </button>
  <form v-if="rating && draft !== undefined" ref="form" class="comment card stack" @submit.prevent="submit">
    <FormField v-slot="{ input }" :label="t(`feedback.rate.${rating.thumb}`)" :hint="t('feedback.rate.hint')">
      <NInput
        v-model:value="draft"
        type="textarea"
        placeholder=""
        :maxlength="MAX_COMMENT_LENGTH"
        :autosize="{ minRows: 2, maxRows: 8 }"
        :input-props="{ ...input, dir: 'auto' }"
        @keydown.esc.stop="closeComment"
      />
    </FormField>
    <ProblemNote :text="problem" />
    <div class="buttons row">
      <NButton size="small" @click="closeComment">{{ t('common.close') }}</NButton>
      <NButton size="small" type="primary" attr-type="submit" :loading="busy">{{ t('feedback.rate.send') }}</NButton>
    </div>
  </form>
</template>

<style scoped>
.thumbs {
  gap: 2px;
  margin-inline: -6px;
}
.thumb {
  padding: 6px;
}
.thumb[aria-pressed='true'] .lucide {
  color: var(--accent);
  fill: var(--accent-soft);
}
.comment {
  flex-basis: 100%;
  order: 1;
  gap: 10px;
  margin-top: 4px;
  padding: 14px 16px;
  color: var(--text);
  font-size: var(--text-sm);
  scroll-margin: 24px;
}
.buttons {
  justify-content: end;
}
@media (pointer: coarse) {
  .thumb {
    padding: 12px;
  }
}
</style>
