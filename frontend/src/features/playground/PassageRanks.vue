<script setup lang="ts">
import { computed, ref, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import FigureTable from '@/design/FigureTable.vue'
import { flatten } from '@/design/passage'
import PassageText from '@/design/PassageText.vue'
import { usePlace } from '@/design/place'
import SidePanel from '@/design/SidePanel.vue'

import type { Explanation, TracedPassage } from './shapes'

const STAGES = ['keywords', 'vectors', 'fusion', 'reranker', 'final', 'reader'] as const

const props = defineProps<{ explanation: Explanation }>()

const { t, n } = useI18n()
const place = usePlace()
const order = ref<(typeof STAGES)[number]>('final')
const opened = shallowRef<TracedPassage['hit']>()

// The gate's threshold lies among the reranker's smallest scores, which must not all read as 0.000.
const written = (score: number) =>
  n(
    score,
    score > 0 && score < 0.01
      ? { maximumSignificantDigits: 2 }
      : { minimumFractionDigits: 3, maximumFractionDigits: 3 },
  )
const rank = (passage: TracedPassage) => passage[order.value]?.rank ?? Number.MAX_SAFE_INTEGER
const passages = computed(() => [...props.explanation.passages].sort((one, other) => rank(one) - rank(other)))
const isQuoted = ({ hit }: TracedPassage) =>
  props.explanation.gate.isAnswered && props.explanation.gate.quotes.some(({ chunkId }) => chunkId === hit.chunkId)
</script>

<template>
  <div class="card">
    <FigureTable :label="t('playground.ranks')">
      <thead>
        <tr>
          <th scope="col">{{ t('playground.passage') }}</th>
          <th v-for="stage in STAGES" :key="stage" scope="col" :aria-sort="stage === order ? 'ascending' : undefined">
            <button @click="order = stage">{{ t(`playground.stages.${stage}.name`) }}</button>
          </th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="passage in passages" :key="passage.hit.chunkId">
          <th scope="row">
            <div class="row">
              <button class="document" @click="opened = passage.hit">{{ passage.hit.document }}</button>
              <span v-if="isQuoted(passage)" class="tag quoted">{{ t('playground.quoted') }}</span>
              <span v-else-if="!passage.isEvidence" class="tag muted">{{ t('playground.cut') }}</span>
            </div>
            <p class="muted small">{{ place(passage.hit) }}</p>
            <p class="text muted small" dir="auto">{{ flatten(passage.hit.text) }}</p>
          </th>
          <td v-for="stage in STAGES" :key="stage" :data-stage="t(`playground.stages.${stage}.name`)">
            <template v-if="passage[stage]">
              <span class="rank" :class="{ first: passage[stage].rank === 1 }">{{ n(passage[stage].rank) }}</span>
              <p v-if="passage[stage].score !== null" class="muted small">
                {{ written(passage[stage].score) }}
              </p>
            </template>
            <p v-else class="muted small">{{ t(`playground.stages.${stage}.none`) }}</p>
          </td>
        </tr>
      </tbody>
    </FigureTable>
  </div>
  <dl class="columns muted small">
    <div v-for="stage in STAGES" :key="stage">
      <dt class="eyebrow">{{ t(`playground.stages.${stage}.name`) }}</dt>
      <dd>{{ t(`playground.stages.${stage}.text`) }}</dd>
    </div>
  </dl>
  <SidePanel
    v-if="opened"
    :label="t('playground.passage')"
    :title="opened.document"
    :subtitle="place(opened)"
    @close="opened = undefined"
  >
    <PassageText :text="opened.text" />
  </SidePanel>
</template>

<style scoped>
thead button {
  min-height: 24px;
}
[aria-sort] button {
  color: var(--accent);
  text-decoration: underline;
  text-underline-offset: 6px;
}
tbody th {
  width: 42%;
  overflow-wrap: anywhere;
}
tbody th .row {
  flex-wrap: wrap;
}
.document {
  font-weight: 500;
}
.document:hover {
  text-decoration: underline;
}
.quoted {
  color: var(--accent);
}
.text {
  display: -webkit-box;
  overflow: hidden;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 2;
}
.rank {
  display: inline-block;
  min-width: 24px;
  border-radius: 6px;
  font-weight: 600;
  text-align: center;
}
.first {
  background: var(--highlight);
}
dl,
dd {
  margin: 0;
}
.columns {
  grid-template-columns: repeat(auto-fit, minmax(min(260px, 100%), 1fr));
  gap: 12px 24px;
}
@media (max-width: 700px) {
  tr {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
  }
  tr > :first-child {
    grid-column: 1 / -1;
    width: auto;
  }
  .card tr > :is(th, td):not(:first-child) {
    padding-top: 0;
    border-top: 0;
    text-align: start;
  }
  td::before {
    display: block;
    color: var(--muted);
    font-size: var(--text-xs);
    content: attr(data-stage);
  }
  .rank + p {
    display: inline;
    margin-inline-start: 4px;
  }
}
</style>
