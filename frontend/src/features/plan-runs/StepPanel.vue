<script setup lang="ts">
import { Info, Lock } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Citation, StepRecord } from '@/api/types'
import ExactText from '@/design/ExactText.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import SidePanel from '@/design/SidePanel.vue'
import { advance, type Step } from '@/features/portal/message'
import StepItem from '@/features/portal/StepItem.vue'

import CitedOutput from './CitedOutput.vue'
import { standingOf } from './record'
import StatusMark from './StatusMark.vue'
import ValueView from './ValueView.vue'
import { useRunWords } from './words'

const props = defineProps<{ step: StepRecord; docked: boolean; opened?: Citation }>()
defineEmits<{ close: []; open: [citation: Citation] }>()

const { t, n } = useI18n()
const { duration, exactly, tokens } = useRunWords()
const trail = computed(() => props.step.entries.reduce<Step[]>(advance, []))
const running = computed(() => props.step.status === 'running')
const facts = computed(() => {
  const { times, attempts } = props.step
  const all = [
    [t('planRuns.step.began'), times.startedAt && exactly(times.startedAt)],
    [t('planRuns.step.ended'), times.endedAt && exactly(times.endedAt)],
    [t('planRuns.step.worked'), times.endedAt && duration(times.durationMs)],
    [t('planRuns.step.tokens'), tokens(props.step.tokens)],
    [t('planRuns.step.attempts'), attempts > 1 && n(attempts)],
  ]
  return Object.fromEntries(all.filter(([, value]) => value))
})
</script>

<template>
  <SidePanel
    :label="t('planRuns.step.label')"
    :title="step.title"
    :subtitle="t(`planRuns.kind.${step.kind}`)"
    :docked
    @close="$emit('close')"
  >
    <StatusMark :status="standingOf(step)" />
    <p v-if="step.status === 'pending' || step.status === 'skipped'" class="muted">
      {{ t(`planRuns.step.${step.status}`) }}
    </p>
    <ProblemNote :text="step.error ?? undefined" />
    <p v-if="step.withheld" class="row"><Lock class="muted" />{{ step.text }}</p>
    <template v-else>
      <div v-if="step.kind === 'ask' && step.input">
        <p class="eyebrow">{{ t('planRuns.step.input.ask') }}</p>
        <p class="verbatim" dir="auto">{{ step.input }}</p>
      </div>
      <ValueView
        v-else-if="step.input && step.kind !== 'form'"
        :label="t(`planRuns.step.input.${step.kind}`)"
        :value="step.input"
      />
      <div v-if="trail.length">
        <p class="eyebrow">{{ t('planRuns.step.trail') }}</p>
        <ol class="trail plain-list muted" :aria-label="t('planRuns.step.trail')">
          <StepItem
            v-for="(entry, index) in trail"
            :key="index"
            :step="entry"
            :running="running || step.status === 'waiting'"
            :latest="running && index === trail.length - 1"
          />
        </ol>
      </div>
      <RouterLink v-for="(id, index) in step.calledRuns" :key="id" :to="{ name: 'plan-run', params: { id } }">{{
        t('planRuns.step.called', { number: index + 1 })
      }}</RouterLink>
      <p v-if="step.notice" class="row" role="note"><Info class="warning" />{{ step.notice }}</p>
      <ValueView v-if="step.kind === 'form' && step.value" :label="t('planRuns.step.entered')" :value="step.value" />
      <ExactText
        v-else-if="step.kind === 'tool' && step.text && !step.citations.length"
        :label="t('planRuns.result')"
        :text="step.text"
      />
      <template v-else-if="step.text">
        <p class="answer-title eyebrow">{{ t('planRuns.result') }}</p>
        <CitedOutput
          :text="step.text"
          :citations="step.citations"
          :table="step.table"
          :run-id="(step.kind === 'ask' && step.runId) || undefined"
          :opened
          @open="$emit('open', $event)"
        >
          <ValueView
            v-if="step.kind === 'plan' && step.value !== null"
            :label="t('planRuns.value')"
            :value="step.value"
          />
        </CitedOutput>
      </template>
    </template>
    <ValueView class="facts small" :label="t('planRuns.step.facts')" :value="facts" />
  </SidePanel>
</template>

<style scoped>
.trail {
  margin-top: 4px;
}
.answer-title {
  margin-bottom: -12px;
}
.facts {
  padding-top: 16px;
  border-top: 1px solid var(--line);
}
</style>
