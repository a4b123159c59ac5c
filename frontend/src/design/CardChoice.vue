<script setup lang="ts" generic="Value extends string">
import { useId } from 'vue'

defineProps<{ label: string; options: { value: Value; label: string; text: string }[] }>()
const chosen = defineModel<Value>({ required: true })

const group = useId()
</script>

<template>
  <fieldset>
    <legend>{{ label }}</legend>
    <label v-for="option in options" :key="option.value" class="card">
      <input v-model="chosen" type="radio" :name="group" :value="option.value" />
      <span class="grow">
        <strong>{{ option.label }}</strong>
        <span class="muted small">{{ option.text }}</span>
      </span>
    </label>
  </fieldset>
</template>

<style scoped>
fieldset {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(240px, 100%), 1fr));
  gap: 8px;
  min-width: 0;
  margin: 0;
  padding: 0;
  border: 0;
}
legend {
  margin-bottom: 6px;
  padding: 0;
  font-weight: 500;
}
label {
  display: flex;
  gap: 12px;
  padding: 10px 14px;
  cursor: pointer;
}
label:has(:checked) {
  border-color: var(--accent);
}
input {
  flex: none;
  width: 16px;
  height: 16px;
  margin: 3px 0 0;
  accent-color: var(--accent);
}
strong {
  display: block;
  font-weight: 500;
}
</style>
