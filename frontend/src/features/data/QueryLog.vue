<script setup lang="ts">
import { ScrollText } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { LoggedQuery } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import LoadState from '@/design/LoadState.vue'
import PageStepper from '@/design/PageStepper.vue'
import SqlText from '@/features/results/SqlText.vue'

const PAGE_SIZE = 25

const { id } = defineProps<{ id: string }>()

const { t, n, d } = useI18n()
const offset = ref(0)
const {
  data: page,
  error,
  loading,
  reload,
} = useLoaded(
  () =>
    unwrap(
      api.GET('/api/admin/data-sources/{id}/queries', {
        params: { path: { id }, query: { limit: PAGE_SIZE, offset: offset.value } },
      }),
    ),
  [offset],
)

function facts({ at, actor, origin, question, outcome, rows, durationMs }: LoggedQuery): string {
  return [
    d(new Date(at), { dateStyle: 'medium', timeStyle: 'medium' }),
    actor,
    question && t(`data.log.origin.${origin}`),
    outcome === 'ok' && t('data.log.rows', { count: n(rows) }, rows),
    n(durationMs, { style: 'unit', unit: 'millisecond' }),
  ]
    .filter(Boolean)
    .join(' · ')
}
</script>

<template>
  <section class="stack" :aria-label="t('data.log.title')">
    <div class="row">
      <p class="grow muted">{{ t('data.log.lead') }}</p>
      <NButton :loading @click="reload">{{ t('data.log.reload') }}</NButton>
    </div>
    <LoadState v-if="!page || error" :error @retry="reload" />
    <div v-else-if="!page.total" class="card"><EmptyState :icon="ScrollText" :title="t('data.log.empty')" /></div>
    <template v-else>
      <div class="log card divided">
        <details v-for="query in page.items" :key="query.id">
          <summary>
            <span v-if="query.outcome !== 'ok'" class="tag danger">{{ t(`data.log.outcome.${query.outcome}`) }}</span>
            {{ query.question || t(`data.log.origin.${query.origin}`) }}
            <span class="line muted small">{{ facts(query) }}</span>
            <span v-if="query.error" class="line danger small">{{ query.error }}</span>
          </summary>
          <SqlText :sql="query.sql" />
        </details>
      </div>
      <PageStepper v-model:offset="offset" :total="page.total" :size="PAGE_SIZE" />
    </template>
  </section>
</template>

<style scoped>
.log {
  overflow: hidden;
}
summary {
  padding: 10px 16px 10px 2px;
  list-style-position: outside;
  outline-offset: -2px;
  cursor: pointer;
  margin-inline-start: 32px;
}
summary::marker {
  color: var(--muted);
}
.line {
  display: block;
}
</style>
