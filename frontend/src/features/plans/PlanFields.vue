<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import TextField from '@/design/TextField.vue'

import type { Draft } from './draft'
import EditorSection from './EditorSection.vue'
import ParameterList from './ParameterList.vue'
import { rename } from './references'
import ResultFields from './ResultFields.vue'
import StepList from './StepList.vue'

const props = defineProps<{ problemsAt: (place: string | symbol) => string[] }>()
const draft = defineModel<Draft>({ required: true })

const { t } = useI18n()
const section = (name: string) => ({
  title: t(`plans.sections.${name}`),
  lead: t(`plans.sections.${name}Lead`, { example: '<<name>>' }),
  problems: props.problemsAt(name),
})
</script>

<template>
  <EditorSection v-bind="section('details')">
    <div class="columns">
      <TextField v-model="draft.name" :label="t('plans.name')" />
      <TextField v-model="draft.serviceGroup" :label="t('plans.serviceGroup')" :hint="t('plans.serviceGroupHint')" />
      <TextField v-model="draft.toolName" code optional :label="t('plans.toolName')" :hint="t('plans.toolNameHint')" />
    </div>
    <TextField
      v-model="draft.description"
      type="textarea"
      optional
      :label="t('plans.description')"
      :hint="t('plans.descriptionHint')"
    />
  </EditorSection>
  <EditorSection v-bind="section('parameters')">
    <ParameterList v-model="draft.parameters" noun="parameter" @rename="(from, to) => rename(draft, from, to)" />
  </EditorSection>
  <EditorSection v-bind="section('steps')"><StepList v-model="draft" :problems-at /></EditorSection>
  <EditorSection v-bind="section('result')"><ResultFields v-model="draft" /></EditorSection>
</template>
