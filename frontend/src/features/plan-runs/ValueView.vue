<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import ExactText from '@/design/ExactText.vue'

/** An object of plain values reads as a list. Anything deeper is shown as JSON. */
const props = defineProps<{ label: string; value: unknown }>()

const { t } = useI18n()
const isPlain = (value: unknown) => value === null || typeof value !== 'object'
const members = computed(() => {
  if (isPlain(props.value) || Array.isArray(props.value)) return undefined
  const entries = Object.entries(props.value as object)
  return entries.every(([, value]) => isPlain(value)) ? entries : undefined
})

function inWords(value: unknown): string {
  return value === null ? t('forms.unset') : typeof value === 'boolean' ? t(`forms.${value}`) : String(value)
}
</script>

<template>
  <ExactText v-if="!members" :label :text="JSON.stringify(value)" />
  <div v-else-if="members.length" role="group" :aria-label="label">
    <p class="eyebrow">{{ label }}</p>
    <dl>
      <template v-for="[name, member] in members" :key="name">
        <dt class="muted">{{ name }}</dt>
        <dd class="verbatim" dir="auto">{{ inWords(member) }}</dd>
      </template>
    </dl>
  </div>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: fit-content(40%) minmax(0, 1fr);
  gap: 4px 20px;
  margin: 6px 0 0;
  overflow-wrap: anywhere;
}
dd {
  margin: 0;
}
</style>
