<script setup lang="ts">
import { NInputNumber } from 'naive-ui'

import FormField from './FormField.vue'

defineProps<{ label: string; hint?: string; min: number; max: number; whole?: boolean }>()
const value = defineModel<number | null>({ required: true })
</script>

<template>
  <FormField v-slot="{ input }" :label="label" :hint="hint">
    <NInputNumber
      v-model:value="value"
      placeholder=""
      :min="min"
      :max="max"
      :precision="whole ? 0 : undefined"
      :show-button="false"
      :input-props="{ ...input, required: true }"
    />
  </FormField>
</template>
