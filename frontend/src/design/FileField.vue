<script setup lang="ts">
import FormField from './FormField.vue'

defineProps<{ label: string; hint?: string }>()
defineEmits<{ choose: [file: File | undefined] }>()
</script>

<template>
  <FormField v-slot="{ input }" :label :hint>
    <input
      v-bind="input"
      type="file"
      required
      @change="$emit('choose', ($event.target as HTMLInputElement).files?.[0])"
    />
  </FormField>
</template>

<style scoped>
input {
  font: inherit;
}
::file-selector-button {
  height: 36px;
  margin-inline-end: 12px;
  padding-inline: 14px;
  border: 1px solid var(--line);
  border-radius: 8px;
  background: none;
  color: inherit;
  font: inherit;
  cursor: pointer;
}
</style>
