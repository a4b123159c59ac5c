<script setup lang="ts">
import { computed, useId } from 'vue'

const props = defineProps<{ label: string; hint?: string; problem?: string }>()
const id = useId()
const input = computed(() => ({
  id,
  'aria-invalid': props.problem ? true : undefined,
  'aria-describedby':
    [props.problem && `${id}-problem`, props.hint && `${id}-hint`].filter(Boolean).join(' ') || undefined,
}))
</script>

<template>
  <div class="field">
    <label :for="id">{{ label }}</label>
    <slot :input />
    <p v-if="problem" :id="`${id}-problem`" class="danger small" role="alert">{{ problem }}</p>
    <p v-if="hint" :id="`${id}-hint`" class="muted small">{{ hint }}</p>
  </div>
</template>

<style scoped>
.field {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  align-content: start;
  gap: 6px;
}
label {
  font-weight: 500;
}
</style>
