<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { computed, reactive, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'
import { onBeforeRouteLeave } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { FormError } from '@/api/requests'
import type { Settings } from '@/api/types'
import NumberField from '@/design/NumberField.vue'

import { fromDraft, isHalfFilled, toDraft } from './draft'
import LinesField from './LinesField.vue'
import SettingsSection from './SettingsSection.vue'
import SwitchField from './SwitchField.vue'
import SynonymEditor from './SynonymEditor.vue'

type Key = keyof Settings

const props = defineProps<{ initial: Settings }>()

const { t } = useI18n()
const saved = shallowRef(props.initial)
const draft = reactive(toDraft(props.initial))
const untouched = computed(() => toDraft(saved.value))
const changed = computed(() =>
  (Object.keys(draft) as Key[]).filter((key) => JSON.stringify(draft[key]) !== JSON.stringify(untouched.value[key])),
)

const pick = <Value,>(keys: Key[], value: (key: Key) => Value) =>
  Object.fromEntries(keys.map((key) => [key, value(key)]))

/** Sends and takes back only `keys`, so that edits in other sections, and by other admins, survive. */
async function store(keys: Key[], value: (key: Key) => unknown) {
  const stored = (await unwrap(api.PATCH('/api/admin/settings', { body: pick(keys, value) }))) as Settings
  saved.value = { ...saved.value, ...pick(keys, (key) => stored[key]) }
  const fresh = toDraft(stored)
  Object.assign(
    draft,
    pick(keys, (key) => fresh[key]),
  )
}

function section(name: string, keys: Key[], { restorable = false } = {}) {
  return {
    name,
    changed: keys.some((key) => changed.value.includes(key)),
    restore: restorable ? () => store(keys, () => null) : undefined,
    async save() {
      const edited = keys.filter((key) => changed.value.includes(key))
      const half = edited.includes('synonyms') && draft.synonyms.find(isHalfFilled)
      if (half) throw new FormError(t('settings.synonyms.halfFilled', { text: half.phrase.trim() || half.meanings }))
      const settings = fromDraft(draft, saved.value)
      await store(edited, (key) => settings[key])
    },
  }
}

function worded(field: string) {
  return { label: t(`settings.${field}`), hint: t(`settings.${field}Hint`) }
}

onBeforeRouteLeave(() => !changed.value.length || confirm(t('settings.leave')))
useEventListener('beforeunload', (event) => changed.value.length && event.preventDefault())
</script>

<template>
  <SettingsSection v-bind="section('synonyms', ['synonyms'])">
    <SynonymEditor v-model="draft.synonyms" />
  </SettingsSection>

  <SettingsSection v-bind="section('evidence', ['gateThresholds', 'answerThreshold'], { restorable: true })">
    <div class="columns">
      <NumberField v-model="draft.answerThreshold" v-bind="worded('evidence.answer')" :min="-50" :max="50" />
      <NumberField
        v-for="(threshold, reranker) in draft.gateThresholds"
        :key="reranker"
        :model-value="threshold"
        :label="t('settings.evidence.gate')"
        :hint="t('settings.evidence.gateHint', { reranker })"
        :min="0"
        :max="1"
        @update:model-value="draft.gateThresholds[reranker] = $event!"
      />
    </div>
  </SettingsSection>

  <SettingsSection v-bind="section('search', ['candidates', 'passages', 'rrfK'], { restorable: true })">
    <div class="columns">
      <NumberField v-model="draft.candidates" v-bind="worded('search.candidates')" :min="1" :max="100" whole />
      <NumberField v-model="draft.passages" v-bind="worded('search.passages')" :min="1" :max="20" whole />
      <NumberField v-model="draft.rrfK" v-bind="worded('search.rrfK')" :min="1" :max="1000" whole />
    </div>
  </SettingsSection>

  <SettingsSection
    v-bind="section('written', ['allowGeneralKnowledge', 'showDetails', 'memoryMessages'], { restorable: true })"
  >
    <SwitchField v-model="draft.allowGeneralKnowledge" v-bind="worded('written.allowGeneralKnowledge')" />
    <SwitchField v-model="draft.showDetails" v-bind="worded('written.showDetails')" />
    <NumberField
      v-model="draft.memoryMessages"
      class="narrow"
      v-bind="worded('written.memoryMessages')"
      :min="0"
      :max="200"
      whole
    />
  </SettingsSection>

  <SettingsSection
    v-bind="
      section(
        'guards',
        ['maxSteps', 'timeBudgetSeconds', 'toolTimeoutSeconds', 'maxSimilarCalls', 'maxRetrievalMisses'],
        {
          restorable: true,
        },
      )
    "
  >
    <div class="columns">
      <NumberField v-model="draft.timeBudgetSeconds" v-bind="worded('guards.timeBudgetSeconds')" :min="1" :max="3600" />
      <NumberField
        v-model="draft.toolTimeoutSeconds"
        v-bind="worded('guards.toolTimeoutSeconds')"
        :min="0.1"
        :max="3600"
      />
      <NumberField v-model="draft.maxSteps" v-bind="worded('guards.maxSteps')" :min="1" :max="100" whole />
      <NumberField v-model="draft.maxSimilarCalls" v-bind="worded('guards.maxSimilarCalls')" :min="1" :max="20" whole />
      <NumberField
        v-model="draft.maxRetrievalMisses"
        v-bind="worded('guards.maxRetrievalMisses')"
        :min="1"
        :max="20"
        whole
      />
    </div>
  </SettingsSection>

  <SettingsSection
    v-bind="
      section('guardrails', [
        'blockedInputPatterns',
        'blockedOutputPatterns',
        'maskPersonalData',
        'reviewForBias',
        'logCalls',
      ])
    "
  >
    <div class="columns">
      <LinesField v-model="draft.blockedInputPatterns" v-bind="worded('guardrails.blockedInputPatterns')" />
      <LinesField v-model="draft.blockedOutputPatterns" v-bind="worded('guardrails.blockedOutputPatterns')" />
    </div>
    <SwitchField v-model="draft.maskPersonalData" v-bind="worded('guardrails.maskPersonalData')" />
    <SwitchField v-model="draft.reviewForBias" v-bind="worded('guardrails.reviewForBias')" />
    <SwitchField v-model="draft.logCalls" v-bind="worded('guardrails.logCalls')" />
  </SettingsSection>

  <SettingsSection v-bind="section('portal', ['suggestedQuestions', 'guestQuestionsPerMinute'])">
    <LinesField v-model="draft.suggestedQuestions" v-bind="worded('portal.suggestions')" />
    <NumberField
      v-model="draft.guestQuestionsPerMinute"
      class="narrow"
      v-bind="worded('portal.rate')"
      :min="1"
      :max="100000"
      whole
    />
  </SettingsSection>
</template>

<style scoped>
.narrow {
  max-width: 300px;
}
</style>
