<script setup lang="ts">
import { CircleCheck, Lock, TriangleAlert } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { DataSourceInfo } from '@/api/types'

const props = defineProps<{ source: DataSourceInfo }>()

const { t, n, d } = useI18n()
const facts = computed(() => {
  const { allowedTableCount: allowed, tableCount: total, visibility, refreshedAt } = props.source
  return [
    allowed ? t('data.state.open', { allowed: n(allowed), total: n(total) }, total) : t('data.state.closed'),
    allowed && t(`data.audience.${visibility}`),
    t('data.state.read', { time: d(new Date(refreshedAt), { dateStyle: 'medium', timeStyle: 'short' }) }),
  ]
    .filter(Boolean)
    .join(' · ')
})
const warnings = computed(() => {
  const { newColumnCount, warnings } = props.source
  return newColumnCount ? [t('data.state.newColumns', newColumnCount), ...warnings] : warnings
})
</script>

<template>
  <div class="stack">
    <p>
      <CircleCheck v-if="source.allowedTableCount" class="open" /><Lock v-else class="muted" />
      <span class="grow muted">{{ facts }}</span>
    </p>
    <p v-for="warning in warnings" :key="warning" class="warning">
      <TriangleAlert /><span class="grow">{{ warning }}</span>
    </p>
  </div>
</template>

<style scoped>
.stack {
  gap: 4px;
}
p {
  display: flex;
  gap: 8px;
}
.lucide {
  margin-top: 3px;
}
.open {
  color: var(--accent);
}
</style>
