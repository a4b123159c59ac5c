<script setup lang="ts">
import { ChevronRight, LoaderCircle, TriangleAlert } from '@lucide/vue'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Step } from './message'
import StepItem from './StepItem.vue'

const props = defineProps<{ question: string; steps: Step[]; running: boolean; answering: boolean }>()

const { t } = useI18n()
const chosen = ref<boolean>()
// It folds when the answer begins, so that the text does not jump when it ends.
const expanded = computed(() => chosen.value ?? (props.running && !props.answering))
const stages = computed(() => props.steps.filter((step) => step.type === 'stage'))
const rerankFailed = computed(() => stages.value.some(({ stage, status }) => stage === 'rerank' && status === 'failed'))
const searchNotice = computed(() => stages.value.findLast(({ stage }) => stage === 'search')?.detail)
const summary = computed(() => {
  const query = stages.value.findLast(({ query }) => query && query !== props.question)?.query
  const count = (type: Step['type']) => props.steps.filter((step) => step.type === type).length
  const written = stages.value.some(({ stage }) => stage === 'write' || stage === 'query')
  return [
    query ? t('portal.stages.searchedFor', { query }) : t(written ? 'portal.stages.answered' : 'portal.stages.summary'),
    count('tool-call') && t('portal.steps.toolCalls', count('tool-call')),
    count('guard') && t('portal.steps.guards', count('guard')),
  ]
    .filter(Boolean)
    .join(' · ')
})
</script>

<template>
  <div v-if="running || steps.length" class="trail muted">
    <p v-if="!steps.length" class="summary row"><LoaderCircle class="spin" />{{ t('portal.stages.starting') }}</p>
    <button v-else class="summary row" :aria-expanded="expanded" @click="chosen = !expanded">
      <ChevronRight :class="{ turned: expanded }" />
      <span class="truncate">{{ running ? t('portal.stages.working') : summary }}</span>
    </button>
    <ol v-if="expanded && steps.length" class="plain-list" :aria-label="t('portal.stages.steps')">
      <StepItem
        v-for="(step, index) in steps"
        :key="index"
        :step="step"
        :running="running"
        :latest="running && !answering && index === steps.length - 1"
      />
    </ol>
    <p v-if="searchNotice && !running" class="row warning"><TriangleAlert />{{ searchNotice }}</p>
    <p v-if="rerankFailed" class="row warning"><TriangleAlert />{{ t('portal.stages.rerankFailed') }}</p>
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
button:hover {
  color: var(--text);
}
.turned {
  rotate: 90deg;
}
ol {
  margin-inline-start: 7px;
  padding-inline-start: 16px;
  border-inline-start: 1px solid var(--line);
}
</style>
