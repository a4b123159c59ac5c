<script setup lang="ts">
import { useId } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Visibility } from '@/api/types'

const visibility = defineModel<Visibility>({ required: true })

const { t } = useI18n()
const group = useId()
</script>

<template>
  <fieldset>
    <legend>{{ t('knowledge.visibility.label') }}</legend>
    <label v-for="option in ['private', 'public']" :key="option" class="card">
      <input v-model="visibility" type="radio" :name="group" :value="option" />
      <span>
        <strong>{{ t(`knowledge.visibility.${option}`) }}</strong>
        <span class="muted small">{{ t(`knowledge.visibility.${option}Text`) }}</span>
      </span>
    </label>
  </fieldset>
</template>

<style scoped>
fieldset {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(260px, 100%), 1fr));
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
  padding: 12px 16px;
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
