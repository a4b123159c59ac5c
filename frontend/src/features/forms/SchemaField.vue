<script setup lang="ts">
import { Plus, X } from '@lucide/vue'
import { NButton, NInput } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import FormField from '@/design/FormField.vue'
import IconButton from '@/design/IconButton.vue'

import { firstEntry, type Entry } from './entries'
import type { Field } from './fields'

const props = defineProps<{ field: Field; label: string; path: string; problems?: Map<string, string> }>()
const entry = defineModel<Entry>({ required: true })

const { t } = useI18n()
const parts = computed(() => entry.value as Entry[])
const title = computed(() => (props.field.required ? props.label : t('forms.optional', { name: props.label })))
const hint = computed(() => {
  const { kind, hint, default: value } = props.field
  const usual = value !== undefined && value !== null && t('forms.default', { value: inWords(value) })
  return [hint, kind === 'json' && t('forms.json'), usual].filter(Boolean).join(' · ')
})
const problem = computed(() => props.problems?.get(props.path))
const options = computed(() =>
  (props.field.kind === 'choice' ? props.field.options : [true, false]).map((one) => ({
    value: JSON.stringify(one),
    label: inWords(one),
  })),
)
const numbered = (index: number) => t('forms.item', { name: props.label, number: index + 1 })

function inWords(value: unknown): string {
  if (typeof value === 'boolean') return t(`forms.${value}`)
  return typeof value === 'string' && value ? value : JSON.stringify(value)
}
</script>

<template>
  <component
    :is="path ? 'fieldset' : 'div'"
    v-if="field.kind === 'object' || field.kind === 'list'"
    class="stack"
    :class="{ nested: path }"
  >
    <legend v-if="path">{{ title }}</legend>
    <p v-if="path && hint" class="muted small">{{ hint }}</p>
    <p v-if="problem" class="danger small" role="alert">{{ problem }}</p>
    <template v-if="field.kind === 'object'">
      <SchemaField
        v-for="(inner, index) in field.fields"
        :key="inner.name"
        :model-value="parts[index]!"
        :field="inner"
        :label="inner.label"
        :path="`${path}/${index}`"
        :problems
        @update:model-value="entry = parts.with(index, $event)"
      />
    </template>
    <template v-else>
      <div v-for="(part, index) in parts" :key="index" class="item row">
        <SchemaField
          class="grow"
          :model-value="part"
          :field="field.item"
          :label="numbered(index)"
          :path="`${path}/${index}`"
          :problems
          @update:model-value="entry = parts.with(index, $event)"
        />
        <IconButton
          :icon="X"
          :label="t('forms.remove', { name: numbered(index) })"
          @click="entry = parts.toSpliced(index, 1)"
        />
      </div>
      <NButton class="add" size="small" @click="entry = [...parts, firstEntry(field.item)]"
        ><template #icon><Plus /></template>{{ t('forms.add', { name: label }) }}</NButton
      >
    </template>
  </component>
  <FormField v-else v-slot="{ input }" :label="title" :hint :problem>
    <select v-if="field.kind === 'choice' || field.kind === 'boolean'" v-model="entry" v-bind="input">
      <option value="">{{ t('forms.unset') }}</option>
      <option v-for="option in options" :key="option.value" :value="option.value">{{ option.label }}</option>
    </select>
    <input
      v-else-if="field.kind === 'date' || field.kind === 'time'"
      v-model="entry"
      v-bind="input"
      :max="field.kind === 'date' ? '9999-12-31' : '9999-12-31T23:59'"
      :type="field.kind === 'date' ? 'date' : 'datetime-local'"
    />
    <NInput
      v-else
      :value="entry as string"
      placeholder=""
      :class="{ code: field.kind === 'json' }"
      :type="field.kind === 'number' ? 'text' : 'textarea'"
      :autosize="field.kind !== 'number' && { minRows: field.kind === 'json' ? 3 : 1, maxRows: 12 }"
      :status="problem ? 'error' : undefined"
      :input-props="{ ...input, autocomplete: 'off', spellcheck: false }"
      @update:value="entry = $event"
    />
  </FormField>
</template>

<style scoped>
.nested {
  gap: 12px;
  min-width: 0;
  margin: 0;
  padding: 8px 12px 12px;
  border: 1px solid var(--line);
  border-radius: 8px;
}
legend {
  padding-inline: 4px;
  font-weight: 500;
}
.item {
  align-items: start;
}
.item > button {
  margin-top: 30px;
}
.add {
  justify-self: start;
  max-width: 100%;
}
.code {
  font-family: var(--font-code);
}
input {
  height: 36px;
  padding-inline: 12px;
  border: 1px solid var(--line);
  border-radius: 8px;
  background: var(--page);
  color: inherit;
  font: inherit;
}
input:focus-within {
  outline: 2px solid var(--accent);
  outline-offset: -1px;
}
</style>
