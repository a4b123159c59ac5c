<script setup lang="ts">
import { Plus, X } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, reactive } from 'vue'
import { useI18n } from 'vue-i18n'

import { FormError } from '@/api/requests'
import type { HttpDefinition, ToolInfo } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import IconButton from '@/design/IconButton.vue'
import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'

import { useToolbox } from './toolbox'

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS'] as const
const TYPES = ['string', 'integer', 'number', 'boolean', 'array'] as const
const PLACES = ['auto', 'path', 'query', 'header', 'cookie', 'body'] as const
const BODIES = ['json', 'form', 'multipart'] as const

const props = defineProps<{ serviceId: string; tool?: ToolInfo }>()
defineEmits<{ close: [] }>()

const { t } = useI18n()
const toolbox = useToolbox()
const saved = props.tool?.definition
const draft = reactive({
  name: saved?.name ?? '',
  description: saved?.description ?? '',
  method: saved?.method ?? 'GET',
  path: saved?.path ?? '',
  body: saved?.body ?? 'json',
  schema: saved?.schema ? JSON.stringify(saved.schema, null, 2) : '',
  parameters: saved?.parameters?.map(toRow) ?? [],
})
const hasBody = computed(() => ['POST', 'PUT', 'PATCH'].includes(draft.method))
const worded = <Value extends string>(topic: string, values: readonly Value[]) =>
  values.map((value) => ({ value, label: t(`tools.definition.${topic}.${value}`) }))

function toRow({ name, type, description, required, place }: NonNullable<HttpDefinition['parameters']>[number]) {
  const where: (typeof PLACES)[number] = place ?? 'auto'
  return { name, type: type ?? 'string', description: description ?? '', required: !!required, place: where }
}

function typedSchema() {
  try {
    return draft.schema.trim() ? JSON.parse(draft.schema) : null
  } catch {
    throw new FormError(t('tools.definition.badSchema'))
  }
}

function save() {
  const parameters = draft.parameters.map((row) => ({ ...row, place: row.place === 'auto' ? null : row.place }))
  const definition = { ...draft, parameters, schema: typedSchema(), risk: saved?.risk }
  return toolbox.define(props.serviceId, definition, props.tool?.name)
}
</script>

<template>
  <FormDialog
    wide
    :title="t(tool ? 'tools.definition.edit' : 'tools.definition.add')"
    :submit-label="t('common.save')"
    :action="save"
    @close="$emit('close')"
  >
    <TextField v-model="draft.name" code :label="t('tools.service.name')" :hint="t('tools.definition.nameHint')" />
    <TextField
      v-model="draft.description"
      type="textarea"
      :label="t('tools.definition.description')"
      :hint="t('tools.definition.descriptionHint')"
    />
    <div class="columns">
      <SelectField
        v-model="draft.method"
        :label="t('tools.definition.method')"
        :hint="t('tools.definition.methodHint')"
        :options="[...METHODS]"
      />
      <TextField
        v-model="draft.path"
        code
        optional
        :label="t('tools.definition.path')"
        :hint="t('tools.definition.pathHint', { example: '/orders/{id}' })"
      />
    </div>
    <fieldset v-for="(row, index) in draft.parameters" :key="index" class="stack">
      <legend>{{ t('tools.definition.parameter', { number: index + 1 }) }}</legend>
      <div class="three">
        <TextField v-model="row.name" code :label="t('tools.service.name')" />
        <SelectField v-model="row.type" :label="t('tools.definition.type')" :options="worded('types', TYPES)" />
        <SelectField v-model="row.place" :label="t('tools.definition.place')" :options="worded('places', PLACES)" />
      </div>
      <TextField v-model="row.description" optional :label="t('tools.definition.meaning')" />
      <div class="row">
        <label class="grow row"
          ><input v-model="row.required" type="checkbox" />{{ t('tools.definition.required') }}</label
        >
        <IconButton
          :icon="X"
          :label="t('forms.remove', { name: t('tools.definition.parameter', { number: index + 1 }) })"
          @click="draft.parameters.splice(index, 1)"
        />
      </div>
    </fieldset>
    <div>
      <NButton size="small" @click="draft.parameters.push(toRow({ name: '', required: true }))"
        ><template #icon><Plus /></template>{{ t('tools.definition.addParameter') }}</NButton
      >
    </div>
    <SelectField
      v-if="hasBody"
      v-model="draft.body"
      :label="t('tools.definition.body')"
      :options="worded('bodies', BODIES)"
    />
    <details :open="!!saved?.schema">
      <summary>{{ t('tools.definition.nested') }}</summary>
      <TextField
        v-model="draft.schema"
        type="textarea"
        code
        optional
        :label="t('tools.schema')"
        :hint="t('tools.definition.schemaHint')"
      />
    </details>
  </FormDialog>
</template>

<style scoped>
fieldset {
  gap: 10px;
  min-width: 0;
  margin: 0;
  padding: 4px 12px 8px;
  border: 1px solid var(--line);
  border-radius: 8px;
}
legend {
  padding-inline: 4px;
  font-weight: 500;
}
.three {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(140px, 1fr));
  gap: 10px;
}
summary {
  margin-bottom: 8px;
  cursor: pointer;
}
</style>
