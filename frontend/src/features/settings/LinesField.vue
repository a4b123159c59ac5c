<script setup lang="ts">
import { NInput } from 'naive-ui'

import FormField from '@/design/FormField.vue'

defineProps<{ label: string; hint: string }>()
const value = defineModel<string>({ required: true })
</script>

<template>
  <FormField v-slot="{ input }" :label="label" :hint="hint">
    <NInput v-model:value="value" type="textarea" placeholder="" :autosize="{ minRows: 3 }" :input-props="input" />
  </FormField>
</template>
