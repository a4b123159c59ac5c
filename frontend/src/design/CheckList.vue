<script setup lang="ts" generic="Value extends string">
import { computed, ref, useId } from 'vue'
import { useI18n } from 'vue-i18n'

import SearchField from './SearchField.vue'

const SHORT_LIST = 8

const props = defineProps<{ label: string; hint?: string; options: { value: Value; label: string }[] }>()
const chosen = defineModel<Value[]>({ required: true })

const { t } = useI18n()
const id = useId()
const typed = ref('')
// What was chosen at the start comes first, and nothing moves under the pointer afterwards.
const first = new Set(chosen.value)
const shown = computed(() =>
  props.options
    .filter(({ label }) => label.toLowerCase().includes(typed.value.trim().toLowerCase()))
    .sort((one, other) => Number(first.has(other.value)) - Number(first.has(one.value))),
)
</script>

<template>
  <fieldset class="stack" :aria-describedby="hint && id">
    <legend>{{ label }}</legend>
    <SearchField
      v-if="options.length > SHORT_LIST"
      v-model="typed"
      :label="t('people.filter')"
      @keydown.enter.prevent
    />
    <div v-if="options.length" class="options">
      <label v-for="option in shown" :key="option.value" class="row">
        <input v-model="chosen" type="checkbox" :value="option.value" />
        <span class="grow">{{ option.label }}</span>
      </label>
      <p v-if="!shown.length" class="muted" role="status">{{ t('people.noMatch') }}</p>
    </div>
    <slot />
    <p v-if="hint" :id class="muted small">{{ hint }}</p>
  </fieldset>
</template>

<style scoped>
fieldset {
  gap: 6px;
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
.options {
  max-height: 196px;
  padding: 4px;
  overflow-y: auto;
  border: 1px solid var(--line);
  border-radius: 8px;
}
.options > * {
  gap: 10px;
  padding: 6px 8px;
  border-radius: 6px;
}
label:hover {
  background: var(--hover);
  cursor: pointer;
}
</style>
