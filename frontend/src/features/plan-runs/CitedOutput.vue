<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import type { Citation, ResultTable } from '@/api/types'
import AnswerText from '@/features/portal/AnswerText.vue'
import CitationCard from '@/features/portal/CitationCard.vue'
import ResultView from '@/features/results/ResultView.vue'

/** With a `runId`, the table can be exported. */
defineProps<{ text: string; citations: Citation[]; table: ResultTable | null; runId?: string; opened?: Citation }>()
defineEmits<{ open: [citation: Citation] }>()

const { t } = useI18n()
</script>

<template>
  <AnswerText v-if="text" :text :citations :checks="[]" :quoted="false" :draft="false" @open="$emit('open', $event)" />
  <slot />
  <ResultView v-if="table" :table :run-id />
  <div v-if="citations.length" class="sources stack" role="group" :aria-label="t('portal.message.sources')">
    <p class="eyebrow">{{ t('portal.message.sources') }}</p>
    <CitationCard
      v-for="citation in citations"
      :key="citation.number"
      :citation
      :source="citation.source ?? 'current'"
      numbered
      :active="citation === opened"
      @click="$emit('open', citation)"
    />
  </div>
</template>

<style scoped>
.sources {
  gap: 8px;
}
</style>
