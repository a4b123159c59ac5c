<script lang="ts">
export const PASSAGES_A_PART = 40
</script>

<script setup lang="ts">
import { useTemplateRef, watch } from 'vue'

import { api, hasStatus, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import LoadState from '@/design/LoadState.vue'
import { ownHeadings, useLeaf } from '@/design/place'
import TextBlocks from '@/design/TextBlocks.vue'

import { rejoin, type Target } from './reading'

const props = defineProps<{ documentId: string; version: number; part: number; target?: Target }>()
const emit = defineEmits<{ stale: [] }>()

const leaf = useLeaf()
const root = useTemplateRef('root')
const {
  data: sections,
  error,
  loading,
  reload,
} = useLoaded(async () => {
  const query = { version: props.version, limit: PASSAGES_A_PART, offset: (props.part - 1) * PASSAGES_A_PART }
  const params = { path: { id: props.documentId }, query }
  const { items } = await unwrap(api.GET('/api/documents/{id}/text', { params }))
  const chunks = items.map((chunk) => ({ ...chunk, heading: ownHeadings(chunk) }))
  return rejoin(chunks, leaf, props.target)
}, [() => props.part])

watch(error, () => hasStatus(error.value, 404) && emit('stale'))
watch(
  sections,
  () => {
    const mark = root.value?.querySelector('mark')
    const cited = root.value?.querySelector('.cited')
    if (mark) mark.scrollIntoView({ block: 'center', inline: 'nearest' })
    else if (cited) cited.scrollIntoView({ block: 'start' })
    else root.value?.parentElement?.scrollTo(0, 0)
  },
  { flush: 'post' },
)
</script>

<template>
  <LoadState v-if="!sections || error" :error="error" @retry="reload" />
  <div v-else ref="root" class="text stack" :aria-busy="loading">
    <section v-for="(section, index) in sections" :key="index" class="stack" :class="{ cited: section.cited }">
      <p v-if="section.place" class="place eyebrow">{{ section.place }}</p>
      <component
        :is="`h${Math.min(level + 3, 6)}`"
        v-for="{ text, level } in section.headings"
        :key="level"
        class="heading"
        dir="auto"
        >{{ text }}</component
      >
      <TextBlocks :blocks="section.blocks" />
    </section>
  </div>
</template>

<style scoped>
.text {
  gap: 24px;
}
.text[aria-busy='true'] {
  opacity: 0.5;
}
section {
  gap: 10px;
  scroll-margin-top: 24px;
}
/* The panel scrolls sideways in the table's place, which lets the column names stay in view. */
.text :deep(.table) {
  overflow: visible;
}
.text :deep(th) {
  position: sticky;
  top: -24px;
  background: var(--surface);
}
.place {
  padding-bottom: 4px;
  border-bottom: 1px solid var(--line);
}
.heading {
  margin: 0;
  font-size: var(--text-sm);
  font-weight: 600;
  line-height: 1.3;
}
h3.heading {
  font-size: var(--text-lg);
}
h4.heading {
  font-size: var(--text-md);
}
</style>
