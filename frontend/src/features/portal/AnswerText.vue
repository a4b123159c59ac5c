<script setup lang="ts">
import { refThrottled } from '@vueuse/core'
import copyToClipboard from 'copy-to-clipboard'
import { NTooltip, useMessage } from 'naive-ui'
import { computed, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Citation, SentenceCheck } from '@/api/types'

import { answerRenderer, type Mark } from './markdown'

const REDRAW_MS = 50

const props = defineProps<{
  text: string
  citations: Citation[]
  checks: SentenceCheck[]
  quoted: boolean
  draft: boolean
}>()
const emit = defineEmits<{ open: [citation: Citation] }>()

const { t } = useI18n()
const toast = useMessage()
const render = answerRenderer()
const streamed = refThrottled(
  computed(() => props.text),
  REDRAW_MS,
)
const shown = computed(() => (props.draft ? streamed.value : props.text))
const marks = computed(() => props.checks.map(toMark))
const blocks = computed(() => {
  const markers = new Map(
    props.citations.map(({ number, document }) => [number, t('portal.citation.marker', { number, document })]),
  )
  const copyLabel = t('portal.message.copyCode')
  return render(shown.value, { markers, quoted: props.quoted, marks: marks.value, copyLabel })
})
const tip = shallowRef<{ x: number; y: number; text: string }>()

function toMark({ text, verdict, sources, reason }: SentenceCheck): Mark {
  const label = verdict === 'supported' ? '' : t(`portal.check.label.${verdict}`)
  const meaning = t(`portal.check.meaning.${verdict}`, { sources: sources.join(', ') }, sources.length)
  return { text, verdict, label, description: [meaning, reason].filter(Boolean).join(' ') }
}

function explain(event: Event) {
  const { mark } = (event.target as HTMLElement).dataset
  const verdict = mark && (event.currentTarget as HTMLElement).querySelector(`.verdict[data-mark="${mark}"]`)
  if (!verdict) return (tip.value = undefined)
  const { left, width, bottom } = verdict.getBoundingClientRect()
  tip.value = { x: left + width / 2, y: bottom, text: marks.value[Number(mark)]!.description }
}

function press(event: MouseEvent) {
  const target = event.target as HTMLElement
  const citation = props.citations.find(({ number }) => number === Number(target.dataset.citation))
  if (citation) emit('open', citation)
  if (!('copy' in target.dataset)) return
  const code = target.closest('figure')!.querySelector('code')!.textContent
  // Without the last line break, a pasted command waits for Enter.
  if (copyToClipboard(code.trimEnd(), { format: 'text/plain' })) toast.success(t('portal.message.copied'))
}
</script>

<template>
  <div
    class="answer"
    :class="{ draft }"
    @click="press"
    @mouseover="explain"
    @focusin="explain"
    @mouseleave="tip = undefined"
    @focusout="tip = undefined"
    @wheel.passive="tip = undefined"
    @touchmove.passive="tip = undefined"
    @keydown.esc="tip = undefined"
  >
    <!-- eslint-disable-next-line vue/no-v-html -- The renderer sanitises it. -->
    <div v-for="(html, index) in blocks" :key="index" dir="auto" v-html="html" />
    <NTooltip v-if="tip" show trigger="manual" placement="bottom" :x="tip.x" :y="tip.y" class="verdict-tip">
      {{ tip.text }}
    </NTooltip>
  </div>
</template>

<style src="./answer.css"></style>
