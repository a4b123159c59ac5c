<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import { type Field, type Schema, toField } from '@/features/forms/fields'

import ValueField from './ValueField.vue'

const props = defineProps<{ schema?: Schema }>()
const values = defineModel<Record<string, unknown>>({ required: true })

const { t } = useI18n()
// One that the schema does not know is shown too, so that it can be emptied.
const given = Object.keys(values.value)
const fields = computed((): Field[] => {
  const root = toField(props.schema ?? {})
  const known = root.kind === 'object' ? root.fields : []
  const others = given.filter((name) => !known.some((field) => field.name === name))
  return [...known, ...others.map((name) => ({ name, label: name, required: false, kind: 'json' as const }))]
})
</script>

<template>
  <div v-if="fields.length" class="columns">
    <ValueField v-for="field in fields" :key="field.name" v-model="values[field.name]" :field />
  </div>
  <p v-else-if="schema" class="muted small">{{ t('plans.values.none') }}</p>
</template>
