<script setup lang="ts">
import { Languages } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import { useLanguage } from './choice'
import { type Language, LANGUAGE_NAMES } from './languages'

const { t } = useI18n()
const language = useLanguage()
</script>

<template>
  <label class="picker nav-link">
    <Languages />
    <select
      :value="language.current"
      :aria-label="t('common.language')"
      @change="language.pick(($event.target as HTMLSelectElement).value as Language)"
    >
      <option v-for="(name, code) in LANGUAGE_NAMES" :key="code" :value="code" :lang="code">{{ name }}</option>
    </select>
  </label>
</template>

<style scoped>
.picker {
  position: relative;
  padding: 0;
}
.picker:has(:focus-visible) {
  outline: 2px solid var(--accent);
  outline-offset: -2px;
}
svg {
  position: absolute;
  inset-inline-start: 10px;
  pointer-events: none;
}
select {
  flex: 1;
  padding: 8px 10px 8px 36px;
  border: 0;
  outline: none;
  appearance: none;
  background: none;
  color: inherit;
  font: inherit;
  cursor: pointer;
}
option {
  background: var(--surface);
  color: var(--text);
}
</style>
