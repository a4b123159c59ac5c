<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Citation } from '@/api/types'

import { renderAnswer } from './markdown'

const props = defineProps<{ text: string; citations: Citation[]; quoted: boolean }>()
const emit = defineEmits<{ open: [citation: Citation] }>()

const { t } = useI18n()
const html = computed(() => {
  const markers = new Map(
    props.citations.map(({ number, document }) => [number, t('portal.citation.marker', { number, document })]),
  )
  return renderAnswer(props.text, { markers, quoted: props.quoted })
})

function openMarker(event: MouseEvent) {
  const number = Number((event.target as HTMLElement).dataset.citation)
  const citation = props.citations.find((candidate) => candidate.number === number)
  if (citation) emit('open', citation)
}
</script>

<template>
  <!-- eslint-disable-next-line vue/no-v-html -- renderAnswer sanitises it. -->
  <div class="answer" dir="auto" @click="openMarker" v-html="html" />
</template>

<style scoped>
.answer {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 12px;
  font-size: var(--text-md);
  line-height: 1.7;
}
.answer :deep(:is(ul, ol, pre)) {
  margin: 0;
}
.answer :deep(:is(h1, h2, h3)) {
  font-size: inherit;
}
.answer :deep(mark) {
  font-weight: 600;
}
.answer :deep(blockquote) {
  padding-inline-start: 16px;
  border-inline-start: 2px solid var(--line);
}
.answer :deep(:is(pre, table)) {
  display: block;
  overflow-x: auto;
  font-size: var(--text-sm);
}
.answer :deep(pre) {
  padding: 12px;
  border-radius: 8px;
  background: var(--hover);
}
.answer :deep(table) {
  border-collapse: collapse;
}
.answer :deep(:is(th, td)) {
  padding: 6px 12px;
  border: 1px solid var(--line);
  text-align: start;
}
.answer :deep([data-citation]) {
  min-width: 22px;
  padding: 0 6px;
  border-radius: 6px;
  background: var(--accent-soft);
  color: var(--accent-strong);
  font-size: var(--text-xs);
  font-weight: 600;
  line-height: 22px;
  text-align: center;
  vertical-align: 2px;
}
.answer :deep([data-citation]:hover) {
  background: var(--accent);
  color: var(--page);
}
</style>
