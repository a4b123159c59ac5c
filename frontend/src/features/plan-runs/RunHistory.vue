<script setup lang="ts">
import { History } from '@lucide/vue'
import { useIntervalFn } from '@vueuse/core'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import EmptyState from '@/design/EmptyState.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import SelectField from '@/design/SelectField.vue'

import { isWorking } from './record'
import StatusMark from './StatusMark.vue'
import { useRunWords } from './words'

const STATUSES = ['queued', 'running', 'waiting', 'completed', 'failed', 'cancelled'] as const
const POLL_MS = 5000

const { t } = useI18n()
const { when, duration } = useRunWords()
const status = ref<(typeof STATUSES)[number] | ''>('')
const options = () => [
  { value: '' as const, label: t('planRuns.history.any') },
  ...STATUSES.map((value) => ({ value, label: t(`planRuns.status.${value}`) })),
]
const listing = useListing(
  ({ limit, offset }) =>
    unwrap(api.GET('/api/plans/runs', { params: { query: { status: status.value || undefined, limit, offset } } })),
  [status],
)

useIntervalFn(
  () => !document.hidden && !listing.error && listing.page?.items.some(isWorking) && listing.reload(),
  POLL_MS,
)
</script>

<template>
  <SelectField v-model="status" class="filter" :label="t('planRuns.history.status')" :options="options()" optional />
  <PagedList :label="t('planRuns.history.title')" :listing>
    <template #default="{ item }">
      <div class="words">
        <RouterLink :to="{ name: 'plan-run', params: { id: item.id } }" dir="auto">{{ item.plan.name }}</RouterLink>
        <p class="muted small">{{ t('planRuns.run.lead', { time: when(item.createdAt), version: item.version }) }}</p>
      </div>
      <span v-if="item.times.endedAt" class="muted small">{{ duration(item.times.durationMs) }}</span>
      <StatusMark class="standing small" :status="item.status" />
    </template>
    <template #empty>
      <EmptyState
        :icon="History"
        :title="t(status ? 'planRuns.history.noMatch' : 'planRuns.history.empty')"
        :text="status ? undefined : t('planRuns.history.emptyText')"
      />
    </template>
  </PagedList>
</template>

<style scoped>
.filter {
  max-width: 220px;
}
.words {
  flex: 1 1 220px;
  min-width: 0;
}
a {
  font-weight: 500;
  text-decoration: none;
}
a:hover {
  text-decoration: underline;
}
.standing {
  min-width: 96px;
}
</style>
