<script setup lang="ts">
import { ChevronRight } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import CheckList from '@/design/CheckList.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import TextField from '@/design/TextField.vue'
import { useNameList } from '@/features/people/audience'

import AskFields from './AskFields.vue'
import CallFields from './CallFields.vue'
import type { Draft, StepDraft } from './draft'
import { KIND_ICONS } from './kinds'
import NameField from './NameField.vue'
import ParameterList from './ParameterList.vue'
import PlaceholderArea from './PlaceholderArea.vue'
import { placeholdersOf, rename, waitsFor } from './references'

const props = defineProps<{ draft: Draft; index: number; problems: string[] }>()
const step = defineModel<StepDraft>({ required: true })
const open = defineModel<boolean>('open', { required: true })

const { t } = useI18n()
const list = useNameList()
const earlier = computed(() => props.draft.steps.slice(0, props.index))
const names = computed(() => [
  ...props.draft.steps.map(({ id }) => id),
  ...props.draft.parameters.map(({ name }) => name),
])
const timing = computed(() => {
  const awaited = waitsFor(step.value, props.draft.steps).map(({ id }) => id)
  return awaited.length ? t('plans.step.waits', { steps: list(awaited) }) : t('plans.step.atOnce')
})
const awaitable = computed(() =>
  [...new Set([...earlier.value.map(({ id }) => id), ...step.value.after])].map((id) => ({ value: id, label: id })),
)
</script>

<template>
  <div
    class="step"
    :class="{ faulty: problems.length }"
    role="group"
    :aria-label="t('plans.step.numbered', { number: index + 1 })"
  >
    <header class="row">
      <button type="button" class="toggle grow row" :aria-expanded="open" @click="open = !open">
        <ChevronRight class="chevron muted" />
        <span class="icon-badge"><component :is="KIND_ICONS[step.kind]" /></span>
        <span class="grow">
          <strong class="truncate">{{ step.title || step.subject || t(`plans.kinds.${step.kind}`) }}</strong>
          <span class="muted small truncate">{{ [step.id, t(`plans.kinds.${step.kind}`), timing].join(' · ') }}</span>
        </span>
      </button>
      <slot />
    </header>
    <div v-if="open || problems.length" class="body stack">
      <PlaceholderArea v-if="open" :names="placeholdersOf(draft, earlier)">
        <TextField
          v-if="step.kind === 'ask'"
          v-model="step.subject"
          class="template"
          type="textarea"
          :label="t('plans.ask.question')"
        />
        <div v-else-if="step.kind === 'form'" class="stack">
          <TextField
            v-model="step.subject"
            class="template"
            :label="t('plans.form.title')"
            :hint="t('plans.form.titleHint')"
          />
          <TextField
            v-model="step.description"
            class="template"
            type="textarea"
            optional
            :label="t('plans.form.description')"
          />
        </div>
        <CallFields v-else v-model="step" :service-group="draft.serviceGroup" />
        <template #after>
          <ParameterList
            v-if="step.kind === 'form'"
            v-model="step.fields"
            noun="field"
            @rename="(from, to) => rename(draft, `${step.id}.${from}`, `${step.id}.${to}`)"
          />
          <details v-if="step.kind === 'ask'">
            <summary>{{ t('plans.ask.more') }}</summary>
            <div class="stack"><AskFields v-model="step" /></div>
          </details>
          <details>
            <summary>{{ t('plans.step.more') }}</summary>
            <div class="stack">
              <div class="columns">
                <TextField
                  v-model="step.title"
                  optional
                  :label="t('plans.step.title')"
                  :hint="t('plans.step.titleHint')"
                />
                <NameField
                  v-model="step.id"
                  :names
                  :label="t('plans.step.id')"
                  :hint="t('plans.step.idHint', { example: `<<${step.id}>>` })"
                  @rename="(from, to) => rename(draft, from, to)"
                />
              </div>
              <CheckList
                v-if="awaitable.length"
                v-model="step.after"
                :label="t('plans.step.after')"
                :hint="t('plans.step.afterHint')"
                :options="awaitable"
              />
            </div>
          </details>
        </template>
      </PlaceholderArea>
      <!-- Below the fields, which would otherwise move while they are being filled in. -->
      <ProblemNote v-for="text in problems" :key="text" :text />
    </div>
  </div>
</template>

<style scoped>
.step {
  border: 1px solid var(--line);
  border-radius: var(--radius);
}
.faulty {
  border-color: var(--danger);
}
header {
  flex-wrap: wrap;
  justify-content: end;
  gap: 0 8px;
  padding: 8px;
}
.toggle {
  flex-basis: 220px;
  border-radius: 8px;
}
.toggle .truncate {
  display: block;
}
strong {
  font-weight: 600;
}
[aria-expanded='true'] .chevron {
  rotate: 90deg;
}
.icon-badge {
  padding: 8px;
  border-radius: 8px;
}
.body {
  padding: clamp(12px, 2vw, 16px);
  border-top: 1px solid var(--line);
}
summary {
  cursor: pointer;
}
details > .stack {
  margin-top: 12px;
}
</style>
