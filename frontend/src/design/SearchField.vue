<script setup lang="ts">
import { Search } from '@lucide/vue'
import { NInput } from 'naive-ui'

defineProps<{ label: string }>()
const typed = defineModel<string>({ required: true })
</script>

<template>
  <NInput v-model:value="typed" clearable :placeholder="label" :input-props="{ 'aria-label': label }">
    <template #prefix><Search class="muted" /></template>
  </NInput>
</template>
