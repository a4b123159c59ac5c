<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import type { Dashboard } from '@/api/types'

const STATES = ['queued', 'processing', 'ready', 'failed'] as const

defineProps<{ ingestion: Dashboard['ingestion'] }>()

const { t, n } = useI18n()
</script>

<template>
  <section class="card stack" :aria-label="t('dashboard.queue.title')">
    <header class="row">
      <h2 class="grow">{{ t('dashboard.queue.title') }}</h2>
      <RouterLink :to="{ name: 'knowledge' }">{{ t('dashboard.queue.open') }}</RouterLink>
    </header>
    <dl>
      <div v-for="state in STATES" :key="state">
        <dt class="muted small">{{ t(`dashboard.queue.${state}`) }}</dt>
        <dd :class="{ danger: state === 'failed' && ingestion.failed }">{{ n(ingestion[state]) }}</dd>
      </div>
    </dl>
  </section>
</template>

<style scoped>
section {
  padding: 16px;
}
dl {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(120px, 1fr));
  gap: 12px;
}
dl,
dd {
  margin: 0;
}
dd {
  font-size: var(--text-lg);
  font-weight: 600;
}
</style>
