<script setup lang="ts">
import { Play } from '@lucide/vue'
import { useIntervalFn } from '@vueuse/core'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import EmptyState from '@/design/EmptyState.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import { useRunWords } from '@/features/plan-runs/words'

import RunOutcome from './RunOutcome.vue'
import { isOpen, toRun } from './sets'
import { useReportWords } from './words'

const { id } = defineProps<{ id: string }>()

const { t } = useI18n()
const { exactly } = useRunWords()
const { asker } = useReportWords()
const listing = useListing((query) =>
  unwrap(api.GET('/api/admin/evaluation/sets/{id}/runs', { params: { path: { id }, query } })),
)
useIntervalFn(() => listing.page?.items.some(isOpen) && listing.reload(), 2000)
</script>

<template>
  <PagedList :label="t('evaluation.runs.title')" :listing>
    <template #default="{ item }">
      <div class="words">
        <p class="row">
          <RouterLink :to="toRun(item.id)">{{ exactly(item.createdAt) }}</RouterLink>
          <span v-if="item.proposal" class="tag muted">{{ t('evaluation.preview.action') }}</span>
        </p>
        <p class="muted small">{{ asker(item) }}</p>
      </div>
      <RunOutcome :run="item" />
    </template>
    <template #empty>
      <EmptyState :icon="Play" :title="t('evaluation.runs.never')" :text="t('evaluation.runs.emptyText')" />
    </template>
  </PagedList>
</template>

<style scoped>
.words {
  flex: 1 1 240px;
}
a {
  font-weight: 500;
}
</style>
