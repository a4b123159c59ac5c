<script setup lang="ts">
import { Inbox, RefreshCw } from '@lucide/vue'
import { useIntervalFn } from '@vueuse/core'
import { NButton, useMessage } from 'naive-ui'
import { ref, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useAttempt } from '@/api/requests'
import type { Gap, WrittenAnswer } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import SearchField from '@/design/SearchField.vue'

import AnswerDialog from './AnswerDialog.vue'
import GapRow from './GapRow.vue'

const POLL_MS = 4000
const STATUSES = ['open', 'closed', 'dismissed'] as const
const ORDERS = ['count', 'latest'] as const

const { t } = useI18n()
const attempt = useAttempt()
const toast = useMessage()
const status = ref<Gap['status']>('open')
const sort = ref<(typeof ORDERS)[number]>('count')
const dialog = shallowRef<{ gap: Gap; written?: WrittenAnswer }>()
const listing = useListing(
  (query) =>
    unwrap(
      api.GET('/api/admin/feedback/gaps', { params: { query: { ...query, status: status.value, sort: sort.value } } }),
    ),
  [status, sort],
)

// Workers group and close gaps, and nothing else tells of that.
useIntervalFn(() => document.hidden || listing.reload(), POLL_MS)

async function change({ id }: Gap, how: 'dismiss' | 'reopen') {
  await attempt(() => unwrap(api.POST(`/api/admin/feedback/gaps/{id}/${how}`, { params: { path: { id } } })))
  await listing.reload()
}

function answer(gap: Gap) {
  const id = gap.writtenAnswerId
  return attempt(async () => {
    const written = id && (await unwrap(api.GET('/api/admin/feedback/answers/{id}', { params: { path: { id } } })))
    dialog.value = { gap, written: written || undefined }
  })
}

async function recheck() {
  if (await attempt(() => unwrap(api.POST('/api/admin/feedback/gaps/recheck'))))
    toast.success(t('feedback.gaps.rechecking'))
}
</script>

<template>
  <section class="stack" :aria-label="t('feedback.gaps.title')">
    <div class="tools row">
      <SearchField v-model="listing.typed" class="search" :label="t('feedback.gaps.search')" />
      <select v-model="status" :aria-label="t('feedback.gaps.status')">
        <option v-for="each in STATUSES" :key="each" :value="each">{{ t(`feedback.gaps.statuses.${each}`) }}</option>
      </select>
      <select v-model="sort" :aria-label="t('feedback.gaps.order')">
        <option v-for="each in ORDERS" :key="each" :value="each">{{ t(`feedback.gaps.orders.${each}`) }}</option>
      </select>
      <NButton v-if="status === 'open' && listing.page?.total" @click="recheck">
        <template #icon><RefreshCw /></template>{{ t('feedback.gaps.recheck') }}
      </NButton>
    </div>
    <PagedList :label="t('feedback.gaps.title')" :listing>
      <template #default="{ item }">
        <GapRow :gap="item" @answer="answer(item)" @change="change(item, $event)" />
      </template>
      <template #empty>
        <EmptyState
          :icon="Inbox"
          :title="t(`feedback.gaps.none.${status}`)"
          :text="t(`feedback.gaps.about.${status}`)"
        />
      </template>
    </PagedList>
    <AnswerDialog v-if="dialog" v-bind="dialog" @saved="listing.reload" @close="dialog = undefined" />
  </section>
</template>

<style scoped>
.tools {
  flex-wrap: wrap;
}
.search {
  flex: 1 1 240px;
}
</style>
