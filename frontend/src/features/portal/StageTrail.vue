<script setup lang="ts">
import { Check, ChevronRight, LoaderCircle, Minus, TriangleAlert } from '@lucide/vue'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { StageEvent } from '@/api/types'

const props = defineProps<{ question: string; stages: StageEvent[]; running: boolean }>()

const { t, n } = useI18n()
const icons = { started: LoaderCircle, done: Check, failed: TriangleAlert, skipped: Minus }
const expanded = ref(false)
// A stage that a stop cut short never reports its end.
const steps = computed(() =>
  props.stages.map((step) =>
    !props.running && step.status === 'started' ? { ...step, status: 'skipped' as const } : step,
  ),
)
const rewritten = computed(() => props.stages.findLast(({ query }) => query && query !== props.question)?.query)
const rerankFailed = computed(() => props.stages.some(({ stage, status }) => stage === 'rerank' && status === 'failed'))
const searchNotice = computed(() => props.stages.findLast(({ stage }) => stage === 'search')?.detail)
const duration = (milliseconds: number) => n(milliseconds, { style: 'unit', unit: 'millisecond' })
</script>

<template>
  <div v-if="running || stages.length" class="trail muted">
    <button v-if="!running" class="summary row" :aria-expanded="expanded" @click="expanded = !expanded">
      <ChevronRight :class="{ turned: expanded }" />
      <span class="truncate">{{
        rewritten ? t('portal.stages.searchedFor', { query: rewritten }) : t('portal.stages.summary')
      }}</span>
    </button>
    <p v-if="searchNotice && !running" class="row warning"><TriangleAlert />{{ searchNotice }}</p>
    <p v-if="rerankFailed" class="row warning"><TriangleAlert />{{ t('portal.stages.rerankFailed') }}</p>
    <ol
      v-if="running || expanded"
      class="plain-list"
      :class="{ nested: !running }"
      :aria-label="t('portal.stages.steps')"
    >
      <li v-if="!steps.length"><LoaderCircle class="spin" />{{ t('portal.stages.starting') }}</li>
      <li v-for="step in steps" :key="step.stage" :class="step.status">
        <component :is="icons[step.status]" :class="{ spin: step.status === 'started' }" />
        <span class="grow">
          {{ t(`portal.stages.name.${step.stage}`) }}
          <span class="visually-hidden">{{ t(`portal.stages.status.${step.status}`) }}</span>
          <span v-if="typeof step.count === 'number'" class="note small">{{
            t('portal.stages.passages', step.count)
          }}</span>
          <span v-if="step.detail" class="note small">{{ step.detail }}</span>
        </span>
        <span v-if="step.durationMs" class="aside small">{{ duration(step.durationMs) }}</span>
      </li>
    </ol>
  </div>
</template>

<style scoped>
.trail {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 8px;
}
.summary {
  justify-self: start;
  max-width: 100%;
  min-height: 24px;
  border-radius: 4px;
}
.summary:hover,
.started {
  color: var(--text);
}
.turned {
  rotate: 90deg;
}
.aside {
  flex: none;
  font-variant-numeric: tabular-nums;
}
li {
  display: flex;
  gap: 8px;
  padding-block: 3px;
}
li .lucide {
  margin-top: 3px;
}
.done .lucide {
  color: var(--accent);
}
.failed .lucide {
  color: var(--warning);
}
.nested {
  margin-inline-start: 7px;
  padding-inline-start: 16px;
  border-inline-start: 1px solid var(--line);
}
.note {
  display: inline-block;
  margin-inline-start: 8px;
}
</style>
