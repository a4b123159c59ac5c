<script setup lang="ts">
import { CircleCheck, Info, SearchX } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import { usePlace } from '@/design/place'

import QuoteSignals from './QuoteSignals.vue'
import { reasonOf } from './reason'
import type { Explanation, WeighedQuote } from './shapes'

const props = defineProps<{ explanation: Explanation }>()

const { t, n } = useI18n()
const place = usePlace()
const gate = computed(() => props.explanation.gate)

const reason = computed(() => {
  const { confidence, threshold, relevance, relevanceNeeded, unknownCode } = gate.value
  const fine = { maximumSignificantDigits: 2 }
  return t(`playground.rules.${reasonOf(props.explanation)}`, {
    confidence: n(confidence ?? 0, { maximumFractionDigits: 2 }),
    threshold: n(threshold),
    relevance: n(relevance ?? 0, fine),
    needed: n(relevanceNeeded, fine),
    code: unknownCode,
  })
})

function source({ chunkId }: WeighedQuote) {
  const hit = props.explanation.passages.find(({ hit }) => hit.chunkId === chunkId)?.hit
  return hit ? [hit.document, place(hit)].filter(Boolean).join(' · ') : ''
}
</script>

<template>
  <section class="card stack" :aria-label="t('playground.gate')">
    <div role="status">
      <h2 class="row" :class="{ answered: gate.isAnswered }">
        <component :is="gate.isAnswered ? CircleCheck : SearchX" />
        {{ t(gate.isAnswered ? 'playground.answered' : 'playground.refused') }}
      </h2>
      <p>{{ reason }}</p>
      <p v-if="gate.rule === 'shared_words'" class="muted">{{ t('playground.withoutReader') }}</p>
    </div>
    <p v-if="gate.passagesForModel !== null" class="row muted">
      <Info />{{ t('playground.withModel', gate.passagesForModel) }}
    </p>
    <template v-if="gate.quotes.length">
      <h3 class="eyebrow">{{ t(gate.isAnswered ? 'playground.quote' : 'playground.heldBack') }}</h3>
      <QuoteSignals v-for="(quote, index) in gate.quotes" :key="index" :quote :source="source(quote)" />
    </template>
    <details v-if="gate.runnersUp.length">
      <summary class="muted">{{ t('playground.runnersUp', gate.runnersUp.length) }}</summary>
      <QuoteSignals v-for="(quote, index) in gate.runnersUp" :key="index" :quote :source="source(quote)" />
    </details>
  </section>
</template>

<style scoped>
section {
  gap: 12px;
  padding: clamp(16px, 3vw, 24px);
}
h2 {
  margin-bottom: 4px;
}
.answered {
  color: var(--accent);
}
summary {
  width: fit-content;
  cursor: pointer;
}
details > div {
  margin-top: 20px;
}
</style>
