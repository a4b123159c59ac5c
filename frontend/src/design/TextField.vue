<script setup lang="ts">
import { NInput } from 'naive-ui'

import FormField from './FormField.vue'

defineProps<{ label: string; hint?: string; type?: 'password' | 'textarea'; code?: boolean; optional?: boolean }>()
const value = defineModel<string>({ required: true })
</script>

<template>
  <FormField v-slot="{ input }" :label :hint>
    <NInput
      v-model:value="value"
      placeholder=""
      :class="{ code }"
      :type
      :autosize="type === 'textarea' && { minRows: 3, maxRows: 12 }"
      :input-props="{
        ...input,
        required: !optional,
        spellcheck: !code,
        autocomplete: type === 'password' ? 'new-password' : 'off',
      }"
    />
  </FormField>
</template>

<style scoped>
.code {
  font-family: var(--font-code);
}
</style>
