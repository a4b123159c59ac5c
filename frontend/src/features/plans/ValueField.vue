<script setup lang="ts">
import { computed, ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import TextField from '@/design/TextField.vue'
import type { Field } from '@/features/forms/fields'

import { fromTyped, toTyped } from './values'

/** One argument of a tool or a plan. Whatever its type, it can be a placeholder, so it is typed as text. */
const props = defineProps<{ field: Field }>()
const value = defineModel<unknown>({ required: true })

const { t } = useI18n()
const typed = ref(toTyped(value.value))
const hint = computed(() => {
  const { field } = props
  const options = field.kind === 'choice' ? field.options.map(toTyped).join(', ') : ''
  return [field.hint, field.kind !== 'text' && t(`plans.values.${field.kind}`, { options })].filter(Boolean).join(' ')
})

// A renamed placeholder changes the value from outside.
watch(value, (now) => {
  if (JSON.stringify(now) !== JSON.stringify(fromTyped(typed.value, props.field))) typed.value = toTyped(now)
})
</script>

<template>
  <TextField
    v-model="typed"
    class="template"
    :type="['list', 'object', 'json'].includes(field.kind) || typed.includes('\n') ? 'textarea' : undefined"
    :code="field.kind !== 'text'"
    :optional="!field.required"
    :label="field.required ? field.label : t('forms.optional', { name: field.label })"
    :hint
    @update:model-value="value = fromTyped($event, field)"
  />
</template>
