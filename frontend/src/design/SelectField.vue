<script setup lang="ts" generic="Value extends string">
import FormField from './FormField.vue'

/** An option that is a string is its own label. */
const props = defineProps<{
  label: string
  hint?: string
  options: (Value | { value: Value; label: string })[]
  optional?: boolean
}>()
const chosen = defineModel<Value>({ required: true })

const labelled = () => props.options.map((one) => (typeof one === 'string' ? { value: one, label: one } : one))
</script>

<template>
  <FormField v-slot="{ input }" :label :hint>
    <select v-model="chosen" v-bind="input" :required="!optional">
      <option v-for="option in labelled()" :key="option.value" :value="option.value">{{ option.label }}</option>
    </select>
  </FormField>
</template>
