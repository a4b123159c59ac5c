<script setup lang="ts">
import { useDocumentVisibility, useIntervalFn, useLocalStorage } from '@vueuse/core'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'

import DailyChart from './DailyChart.vue'
import FigureCards from './FigureCards.vue'
import FirstSteps from './FirstSteps.vue'
import IngestionQueue from './IngestionQueue.vue'

const SPANS = [7, 30, 90, 365]
const REFRESH_MS = 15_000

const { t, n } = useI18n()
const days = useLocalStorage('citewell-dashboard-days', 30)
const visibility = useDocumentVisibility()
const { timeZone } = Intl.DateTimeFormat().resolvedOptions()
const {
  data: dashboard,
  error,
  reload,
} = useLoaded(
  () => unwrap(api.GET('/api/admin/dashboard', { params: { query: { days: days.value, timeZone } } })),
  [days],
)

useIntervalFn(() => visibility.value === 'visible' && !error.value && reload(), REFRESH_MS)
</script>

<template>
  <PageFrame :title="t('dashboard.title')" :lead="t('dashboard.lead')">
    <template #actions>
      <select v-model="days" :aria-label="t('dashboard.span')">
        <option v-for="span in SPANS" :key="span" :value="span">
          {{ t('dashboard.lastDays', { count: n(span) }, span) }}
        </option>
      </select>
    </template>

    <FirstSteps />
    <LoadState v-if="!dashboard || error" :error @retry="reload" />
    <template v-else>
      <FigureCards :figures="dashboard.total" />
      <DailyChart :dashboard />
      <IngestionQueue :ingestion="dashboard.ingestion" />
    </template>
  </PageFrame>
</template>
