<script setup lang="ts">
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import CheckList from '@/design/CheckList.vue'
import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'

import { useCatalogue } from './catalogue'
import type { StepDraft } from './draft'

const ROLES = ['', 'fallback', 'none']

const step = defineModel<StepDraft>({ required: true })

const { t } = useI18n()
const catalogue = useCatalogue()
// What the step names stays on offer when it no longer exists, so that it can be seen and taken out.
const offered = (known: string[], chosen: string[]) =>
  [...new Set([...known, ...chosen])].filter(Boolean).map((value) => ({ value, label: value }))
const worded = (topic: string, values: string[]) =>
  values.map((value) => ({ value, label: t(`plans.ask.${topic}.${value || 'automatic'}`) }))

const tools = computed(() =>
  offered(
    catalogue.tools.filter(({ origin }) => origin !== 'built-in').map(({ name }) => name),
    step.value.tools,
  ),
)
const collections = computed(() => offered(catalogue.collections, step.value.collections))
const sources = computed(() => [...worded('sources', ['']), ...offered(catalogue.dataSources, [step.value.dataSource])])
const model = ref(ROLES.includes(step.value.model) ? step.value.model : 'other')
</script>

<template>
  <TextField
    v-model="step.instructions"
    class="template"
    type="textarea"
    optional
    :label="t('plans.ask.instructions')"
    :hint="t('plans.ask.instructionsHint')"
  />
  <div class="columns">
    <SelectField
      v-model="step.lookIn"
      optional
      :label="t('portal.composer.lookIn')"
      :options="worded('places', ['', 'documents', 'data'])"
    />
    <SelectField
      v-if="sources.length > 1"
      v-model="step.dataSource"
      optional
      :label="t('plans.ask.source')"
      :options="sources"
    />
    <SelectField
      v-model="model"
      optional
      :label="t('plans.ask.model')"
      :options="worded('models', [...ROLES, 'other'])"
      @update:model-value="step.model = $event === 'other' ? '' : $event"
    />
    <TextField v-if="model === 'other'" v-model="step.model" code :label="t('plans.ask.modelName')" />
  </div>
  <div v-if="collections.length || tools.length" class="columns">
    <CheckList
      v-if="collections.length"
      v-model="step.collections"
      :label="t('plans.ask.collections')"
      :hint="t('plans.ask.collectionsHint')"
      :options="collections"
    />
    <CheckList
      v-if="tools.length"
      v-model="step.tools"
      :label="t('tools.title')"
      :hint="t('plans.ask.toolsHint')"
      :options="tools"
    />
  </div>
</template>
