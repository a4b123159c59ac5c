<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import { labelOf } from '@/features/settings/groups'

import type { SetRun } from './shapes'

defineProps<{ proposal: NonNullable<SetRun['proposal']> }>()

const { t, n } = useI18n()

function named(key: string) {
  const label = labelOf(key)
  return label ? t(`settings.${label}`) : key
}

function written(value: unknown): string {
  if (typeof value === 'number') return n(value, { maximumSignificantDigits: 15 })
  if (typeof value === 'boolean') return t(value ? 'evaluation.preview.on' : 'evaluation.preview.off')
  if (!value || typeof value !== 'object') return String(value ?? '–')
  if (Array.isArray(value)) return value.map(written).join(', ') || '–'
  const entries = Object.entries(value).map(([name, each]) => `${name}: ${written(each)}`)
  return entries.join('; ') || '–'
}
</script>

<template>
  <dl class="columns" :aria-label="t('evaluation.preview.proposed')">
    <div v-for="(value, key) in proposal.settings" :key>
      <dt class="eyebrow">{{ named(key) }}</dt>
      <dd>{{ written(value) }}</dd>
    </div>
    <div v-for="{ role, model } in proposal.models" :key="role">
      <dt class="eyebrow">{{ t(`models.${role}.title`) }}</dt>
      <dd>{{ model ?? t(role === 'chat' ? 'evaluation.preview.none' : 'evaluation.preview.default') }}</dd>
    </div>
  </dl>
</template>

<style scoped>
dl {
  gap: 8px 24px;
  margin: 0;
  padding: 12px 16px;
  border-radius: var(--radius);
  background: var(--accent-soft);
}
dd {
  margin: 0;
  overflow-wrap: anywhere;
}
</style>
