<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { computed, reactive, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'
import { onBeforeRouteLeave } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { FormError } from '@/api/requests'
import type { Settings } from '@/api/types'

import { fromDraft, isHalfFilled, toDraft } from './draft'
import LinesField from './LinesField.vue'
import NumberField from './NumberField.vue'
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

onBeforeRouteLeave(() => !changed.value.length || confirm(t('settings.leave')))
useEventListener('beforeunload', (event) => changed.value.length && event.preventDefault())
</script>

<template>
  <SettingsSection v-bind="section('synonyms', ['synonyms'])">
    <SynonymEditor v-model="draft.synonyms" />
  </SettingsSection>

  <SettingsSection v-bind="section('evidence', ['gateThresholds', 'answerThreshold'], { restorable: true })">
    <div class="columns">
      <NumberField
        v-model="draft.answerThreshold"
        :label="t('settings.evidence.answer')"
        :hint="t('settings.evidence.answerHint')"
        :min="-50"
        :max="50"
      />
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
      <NumberField
        v-model="draft.candidates"
        :label="t('settings.search.candidates')"
        :hint="t('settings.search.candidatesHint')"
        :min="1"
        :max="100"
        whole
      />
      <NumberField
        v-model="draft.passages"
        :label="t('settings.search.passages')"
        :hint="t('settings.search.passagesHint')"
        :min="1"
        :max="20"
        whole
      />
      <NumberField
        v-model="draft.rrfK"
        :label="t('settings.search.rrfK')"
        :hint="t('settings.search.rrfKHint')"
        :min="1"
        :max="1000"
        whole
      />
    </div>
  </SettingsSection>

  <SettingsSection
    v-bind="section('written', ['allowGeneralKnowledge', 'showDetails', 'memoryMessages'], { restorable: true })"
  >
    <SwitchField
      v-model="draft.allowGeneralKnowledge"
      :label="t('settings.written.allowGeneralKnowledge')"
      :hint="t('settings.written.allowGeneralKnowledgeHint')"
    />
    <SwitchField
      v-model="draft.showDetails"
      :label="t('settings.written.showDetails')"
      :hint="t('settings.written.showDetailsHint')"
    />
    <NumberField
      v-model="draft.memoryMessages"
      class="narrow"
      :label="t('settings.written.memoryMessages')"
      :hint="t('settings.written.memoryMessagesHint')"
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
      <NumberField
        v-model="draft.timeBudgetSeconds"
        :label="t('settings.guards.timeBudgetSeconds')"
        :hint="t('settings.guards.timeBudgetSecondsHint')"
        :min="1"
        :max="3600"
      />
      <NumberField
        v-model="draft.toolTimeoutSeconds"
        :label="t('settings.guards.toolTimeoutSeconds')"
        :hint="t('settings.guards.toolTimeoutSecondsHint')"
        :min="0.1"
        :max="3600"
      />
      <NumberField
        v-model="draft.maxSteps"
        :label="t('settings.guards.maxSteps')"
        :hint="t('settings.guards.maxStepsHint')"
        :min="1"
        :max="100"
        whole
      />
      <NumberField
        v-model="draft.maxSimilarCalls"
        :label="t('settings.guards.maxSimilarCalls')"
        :hint="t('settings.guards.maxSimilarCallsHint')"
        :min="1"
        :max="20"
        whole
      />
      <NumberField
        v-model="draft.maxRetrievalMisses"
        :label="t('settings.guards.maxRetrievalMisses')"
        :hint="t('settings.guards.maxRetrievalMissesHint')"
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
      <LinesField
        v-model="draft.blockedInputPatterns"
        :label="t('settings.guardrails.blockedInputPatterns')"
        :hint="t('settings.guardrails.blockedInputPatternsHint')"
      />
      <LinesField
        v-model="draft.blockedOutputPatterns"
        :label="t('settings.guardrails.blockedOutputPatterns')"
        :hint="t('settings.guardrails.blockedOutputPatternsHint')"
      />
    </div>
    <SwitchField
      v-model="draft.maskPersonalData"
      :label="t('settings.guardrails.maskPersonalData')"
      :hint="t('settings.guardrails.maskPersonalDataHint')"
    />
    <SwitchField
      v-model="draft.reviewForBias"
      :label="t('settings.guardrails.reviewForBias')"
      :hint="t('settings.guardrails.reviewForBiasHint')"
    />
    <SwitchField
      v-model="draft.logCalls"
      :label="t('settings.guardrails.logCalls')"
      :hint="t('settings.guardrails.logCallsHint')"
    />
  </SettingsSection>

  <SettingsSection v-bind="section('portal', ['suggestedQuestions', 'guestQuestionsPerMinute'])">
    <LinesField
      v-model="draft.suggestedQuestions"
      :label="t('settings.portal.suggestions')"
      :hint="t('settings.portal.suggestionsHint')"
    />
    <NumberField
      v-model="draft.guestQuestionsPerMinute"
      class="narrow"
      :label="t('settings.portal.rate')"
      :hint="t('settings.portal.rateHint')"
      :min="1"
      :max="100000"
      whole
    />
  </SettingsSection>
</template>

<style scoped>
.columns {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(220px, 100%), 1fr));
  gap: 20px 24px;
}
.narrow {
  max-width: 300px;
}
</style>
