<script setup lang="ts">
import { Database, FileText, History } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import type { Citation, SourceState } from '@/api/types'
import { flatten } from '@/design/passage'
import { usePlace } from '@/design/place'

import { isQuery } from './message'

const LOWEST_SHOWN = 0.01

defineProps<{ citation: Citation; source: SourceState; numbered: boolean; active: boolean }>()

const { t, n } = useI18n()
const place = usePlace()
</script>

<template>
  <button class="citation card" :class="{ active }" :aria-expanded="active">
    <span v-if="numbered" class="badge number">{{ citation.number }}</span>
    <span v-else class="badge muted"><FileText /></span>
    <span class="body">
      <span class="row">
        <strong class="truncate grow">{{ citation.document }}</strong>
        <span v-if="citation.documentId" class="score muted small">{{
          t(citation.score < LOWEST_SHOWN ? 'portal.citation.lowScore' : 'portal.citation.score', {
            score: n(Math.max(citation.score, LOWEST_SHOWN), { minimumFractionDigits: 2, maximumFractionDigits: 2 }),
          })
        }}</span>
        <span v-else-if="isQuery(citation)" class="score row muted small"
          ><Database />{{ t('portal.citation.query') }}</span
        >
      </span>
      <span v-if="place(citation)" class="muted small">{{ place(citation) }}</span>
      <code v-if="isQuery(citation)" class="truncate muted small">{{ citation.quote }}</code>
      <span v-else class="quote muted" dir="auto">{{ flatten(citation.quote) }}</span>
      <span v-if="source !== 'current'" class="state row warning small"
        ><History />{{ t(`portal.citation.${source}`) }}</span
      >
    </span>
  </button>
</template>

<style scoped>
.citation {
  display: flex;
  gap: 12px;
  width: 100%;
  padding: 14px 16px;
}
.active {
  border-color: var(--accent);
}
.badge {
  display: grid;
  flex: none;
  place-items: center;
  width: 22px;
  height: 22px;
  border-radius: 6px;
}
.number {
  background: var(--accent-soft);
  color: var(--accent-strong);
  font-size: var(--text-xs);
  font-weight: 600;
}
.body {
  display: grid;
  flex: 1;
  grid-template-columns: minmax(0, 1fr);
}
strong {
  font-weight: 600;
}
.score {
  flex: none;
  font-variant-numeric: tabular-nums;
}
code {
  margin-top: 4px;
  font-family: var(--font-code);
}
.state {
  gap: 6px;
  margin-top: 8px;
}
.quote {
  display: -webkit-box;
  margin-top: 8px;
  white-space: pre-line;
  overflow: hidden;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 3;
}
</style>
