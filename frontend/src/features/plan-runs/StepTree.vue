<script setup lang="ts">
import { ClipboardPen, MessageCircle, Workflow, Wrench } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import type { StepRecord } from '@/api/types'
import MessageInput from '@/features/portal/MessageInput.vue'

import { type Followed, pathOf, standingOf } from './record'
import StatusMark from './StatusMark.vue'
import { useRunWords } from './words'

const ICONS = { ask: MessageCircle, tool: Wrench, plan: Workflow, form: ClipboardPen }

const props = defineProps<{
  label: string
  steps: StepRecord[]
  above: string
  asked: Followed['asked']
  chosen?: string
}>()
defineEmits<{ choose: [path: string]; settled: [] }>()

const { t } = useI18n()
const { duration } = useRunWords()

function about({ kind, after }: StepRecord): string {
  const titles = after.map((id) => props.steps.find((step) => step.id === id)?.title ?? id)
  return [t(`planRuns.kind.${kind}`), titles.length && t('planRuns.step.after', { steps: titles.join(', ') })]
    .filter(Boolean)
    .join(' · ')
}

const inputsOf = (step: StepRecord) => props.asked.filter(({ path }) => path === pathOf(props.above, step))
</script>

<template>
  <ol class="plain-list" :aria-label="label">
    <li v-for="step in steps" :key="step.id">
      <button
        class="step"
        :aria-expanded="chosen === pathOf(above, step)"
        @click="$emit('choose', pathOf(above, step))"
      >
        <span class="kind"><component :is="ICONS[step.kind]" /></span>
        <span class="words">
          <strong dir="auto">{{ step.title }}</strong>
          <span class="truncate muted small">{{ about(step) }}</span>
        </span>
        <span class="standing small">
          <StatusMark :status="standingOf(step)" />
          <span v-if="step.times.endedAt && step.kind !== 'form'" class="muted">{{
            duration(step.times.durationMs)
          }}</span>
        </span>
      </button>
      <div v-if="step.steps.length || inputsOf(step).length" class="under stack">
        <MessageInput
          v-for="{ input } in inputsOf(step)"
          :key="input.id"
          :input
          :outcome="step.pending.some(({ id }) => id === input.id) ? 'waiting' : step.status"
          @settled="$emit('settled')"
        />
        <StepTree
          v-if="step.steps.length"
          :label="t('planRuns.step.inner', { name: step.title })"
          :steps="step.steps"
          :above="pathOf(above, step)"
          :asked
          :chosen
          @choose="$emit('choose', $event)"
          @settled="$emit('settled')"
        />
      </div>
    </li>
  </ol>
</template>

<style scoped>
.step {
  display: flex;
  align-items: center;
  gap: 12px;
  width: 100%;
  padding: 8px;
  border-radius: 8px;
  outline-offset: -2px;
}
.step:hover,
.step[aria-expanded='true'] {
  background: var(--hover);
}
.kind {
  padding: 8px;
  border-radius: 8px;
  background: var(--accent-soft);
  color: var(--accent);
  line-height: 0;
}
.words {
  display: grid;
  flex: 1;
  min-width: 0;
}
strong {
  font-weight: 500;
  overflow-wrap: anywhere;
}
.standing {
  display: grid;
  justify-items: end;
}
.under {
  gap: 8px;
  margin: 0 0 4px clamp(8px, 3vw, 23px);
  padding: 4px 0 4px clamp(8px, 2vw, 20px);
  border-inline-start: 2px solid var(--line);
}
</style>
