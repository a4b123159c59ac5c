<script setup lang="ts">
import { NButton } from 'naive-ui'
import { computed, nextTick, reactive, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { type Draft, type Kind, KINDS, type StepDraft, toStepDraft, unusedName } from './draft'
import { KIND_ICONS } from './kinds'
import OrderButtons from './OrderButtons.vue'
import { namedIn, stagesOf } from './references'
import StepCard from './StepCard.vue'
import StepFlow from './StepFlow.vue'

defineProps<{ problemsAt: (place: symbol) => string[] }>()
const draft = defineModel<Draft>({ required: true })

const { t } = useI18n()
const list = useTemplateRef('list')
const opened = reactive(new Set(draft.value.steps.length === 1 ? [draft.value.steps[0]!.key] : []))
const stages = computed(() => stagesOf(draft.value.steps))

async function show({ key }: StepDraft) {
  opened.add(key)
  await nextTick()
  const card = list.value!.children[draft.value.steps.findIndex((step) => step.key === key)]!
  card.querySelector<HTMLElement>('input, textarea, select')?.focus()
}

function add(kind: Kind) {
  const { steps, parameters } = draft.value
  // The id of a removed step is not given again while a placeholder still names it.
  const taken = [...steps.flatMap((step) => [step.id, ...namedIn(step)]), ...parameters.map(({ name }) => name)]
  const fields = kind === 'form' ? [{ name: unusedName('field', []) }] : []
  const step = toStepDraft({ id: unusedName('step', taken), [kind]: '', fields })
  steps.push(step)
  return show(step)
}

function keep(steps: StepDraft[]) {
  for (const step of steps) step.after = step.after.filter((name) => steps.some(({ id }) => id === name))
  draft.value.steps = steps
}
</script>

<template>
  <StepFlow v-if="draft.steps.length > 1 && stages.length" :stages @show="show" />
  <div v-if="draft.steps.length" ref="list" class="steps stack">
    <StepCard
      v-for="(step, index) in draft.steps"
      :key="step.key"
      :model-value="step"
      :open="opened.has(step.key)"
      :draft
      :index
      :problems="problemsAt(step.key)"
      @update:open="$event ? opened.add(step.key) : opened.delete(step.key)"
    >
      <OrderButtons
        :model-value="draft.steps"
        :index
        :name="t('plans.step.numbered', { number: index + 1 })"
        @update:model-value="keep"
      />
    </StepCard>
  </div>
  <div class="adding row" role="group" :aria-label="t('plans.step.add')">
    <span class="muted" aria-hidden="true">{{ t('plans.step.add') }}</span>
    <NButton v-for="kind in KINDS" :key="kind" size="small" @click="add(kind)"
      ><template #icon><component :is="KIND_ICONS[kind]" /></template>{{ t(`plans.kinds.${kind}`) }}</NButton
    >
  </div>
</template>

<style scoped>
.steps {
  gap: 10px;
}
.adding {
  flex-wrap: wrap;
}
</style>
