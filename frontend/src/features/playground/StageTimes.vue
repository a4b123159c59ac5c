<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import type { Explanation } from './shapes'

defineProps<{ explanation: Explanation }>()

const { t, n } = useI18n()
</script>

<template>
  <p>
    <bdi>{{ t('portal.stages.searchedFor', { query: explanation.query }) }}</bdi>
    <span v-if="explanation.synonyms.length" class="synonyms muted">{{
      t('playground.synonyms', { words: explanation.synonyms.join(', ') })
    }}</span>
  </p>
  <ol class="plain-list" :aria-label="t('portal.stages.steps')">
    <li v-for="{ stage, status, durationMs, count, detail } in explanation.stages" :key="stage" class="card">
      <p class="eyebrow">{{ t(`portal.stages.name.${stage}`) }}</p>
      <p class="time">{{ n(durationMs ?? 0, { style: 'unit', unit: 'millisecond' }) }}</p>
      <p v-if="detail" class="small" :class="status === 'failed' ? 'danger' : 'warning'">{{ detail }}</p>
      <p v-else-if="typeof count === 'number' && stage !== 'read'" class="muted small">
        {{ t('portal.stages.passages', count) }}
      </p>
    </li>
  </ol>
</template>

<style scoped>
ol {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(140px, 1fr));
  gap: 8px;
}
li {
  display: grid;
  grid-row: span 3;
  grid-template-rows: subgrid;
  gap: 0;
  padding: 10px 12px;
}
.time {
  font-size: var(--text-md);
  font-weight: 600;
}
.synonyms {
  display: block;
}
</style>
