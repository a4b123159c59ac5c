<script setup lang="ts">
import { useId } from 'vue'

defineProps<{ label: string; hint?: string }>()
const id = useId()
</script>

<template>
  <div class="field">
    <label :for="id">{{ label }}</label>
    <slot :input="{ id, 'aria-describedby': hint && `${id}-hint` }" />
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
