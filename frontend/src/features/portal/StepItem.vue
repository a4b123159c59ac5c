<script setup lang="ts">
import { Brain, Check, ChevronRight, LoaderCircle, Minus, ShieldAlert, TriangleAlert, Wrench } from '@lucide/vue'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { EventOf } from '@/api/types'

import type { Step } from './message'

interface Line {
  name: string
  status?: EventOf<'stage'>['status']
  notes?: (string | false | null | undefined)[]
  durationMs?: number | null
  /** Empty where an admin hides details. */
  details?: { title?: string; text?: string }[]
}

const STATUS_ICONS = { started: LoaderCircle, done: Check, failed: TriangleAlert, skipped: Minus }
const TYPE_ICONS = { stage: Check, thinking: Brain, 'tool-call': Wrench, guard: ShieldAlert }
const COUNTED: Record<string, string> = { images: 'images', query: 'rows', check: 'sources' }

const props = defineProps<{ step: Step; running: boolean; latest: boolean }>()

const { t, te, n } = useI18n()
const chosen = ref<boolean>()
const open = computed(() => chosen.value ?? (props.latest && props.step.type === 'thinking'))
const line = computed(() => describe(props.step))
const details = computed(() => line.value.details?.filter(({ text }) => text?.trim()) ?? [])
// A step that a stop cut short never reports its end.
const status = computed(() => (line.value.status === 'started' && !props.running ? 'skipped' : line.value.status))
const icon = computed(() =>
  status.value && status.value !== 'done' ? STATUS_ICONS[status.value] : TYPE_ICONS[props.step.type],
)

function describe(step: Step): Line {
  switch (step.type) {
    case 'stage': {
      const counted = COUNTED[step.stage] ?? 'passages'
      const notes = [typeof step.count === 'number' && t(`portal.stages.${counted}`, step.count), step.detail]
      return { name: t(`portal.stages.name.${step.stage}`), status: step.status, notes, durationMs: step.durationMs }
    }
    case 'thinking':
      return { name: t('portal.steps.reasoning'), details: [{ text: step.text }] }
    case 'guard':
      return { name: t(`portal.steps.guard.${step.guard}`), notes: [step.detail] }
    case 'tool-call': {
      const { name, result } = step
      const known = /^\w+$/.test(name) && te(`portal.steps.tool.${name}`)
      return {
        name: known ? t(`portal.steps.tool.${name}`) : t('portal.steps.otherTool', { name }),
        status: result ? (result.ok ? 'done' : 'failed') : 'started',
        durationMs: result?.durationMs,
        details: [
          { title: t('portal.steps.arguments'), text: step.arguments },
          { title: t('portal.steps.result'), text: result?.result },
        ],
      }
    }
  }
}
</script>

<template>
  <li>
    <component
      :is="details.length ? 'button' : 'div'"
      class="line"
      :class="[status, { warning: step.type === 'guard' }]"
      :aria-expanded="details.length ? open : undefined"
      @click="chosen = !open"
    >
      <component :is="icon" class="icon" :class="{ spin: status === 'started' }" />
      <span class="grow">
        {{ line.name }}
        <span v-if="status" class="visually-hidden">{{ t(`portal.stages.status.${status}`) }}</span>
        <ChevronRight v-if="details.length" class="fold" :class="{ open }" />
        <span v-for="note in line.notes?.filter(Boolean)" :key="String(note)" class="note small">{{ note }}</span>
      </span>
      <span v-if="line.durationMs" class="aside small">{{
        line.durationMs < 1000
          ? n(line.durationMs, { style: 'unit', unit: 'millisecond' })
          : n(line.durationMs / 1000, { style: 'unit', unit: 'second', maximumFractionDigits: 1 })
      }}</span>
    </component>
    <div v-if="step.type === 'tool-call'" class="progress small" aria-live="polite">
      <p v-for="(text, index) in step.progress" :key="index" dir="auto">{{ text }}</p>
    </div>
    <div v-if="open && details.length" class="details small" :class="{ following: latest }" tabindex="0">
      <div v-for="{ title, text } in details" :key="title ?? ''">
        <p v-if="title" class="eyebrow">{{ title }}</p>
        <p class="verbatim" :class="{ data: title }" dir="auto">{{ text!.trim() }}</p>
      </div>
    </div>
  </li>
</template>

<style scoped>
.line {
  display: flex;
  gap: 8px;
  width: 100%;
  padding-block: 3px;
  border-radius: 4px;
}
button:hover,
.started {
  color: var(--text);
}
.icon {
  margin-top: 3px;
}
.done .icon {
  color: var(--accent);
}
.failed .icon {
  color: var(--warning);
}
.fold {
  width: 14px;
  height: 14px;
  vertical-align: -2px;
}
.open {
  rotate: 90deg;
}
.note {
  margin-inline-start: 8px;
}
.aside {
  flex: none;
  margin-top: 2px;
  font-variant-numeric: tabular-nums;
}
.progress {
  margin-inline-start: 24px;
  overflow-wrap: anywhere;
}
.details {
  display: flex;
  flex-direction: column;
  gap: 10px;
  max-height: 240px;
  margin-block: 2px 8px;
  margin-inline-start: 24px;
  padding: 10px 12px;
  overflow-y: auto;
  border-radius: 8px;
  background: var(--sidebar);
}
/* A reversed column stays scrolled to its end as it grows. */
.following:has(> :only-child) {
  flex-direction: column-reverse;
}
.data {
  color: var(--text);
  font-family: var(--font-code);
}
</style>
