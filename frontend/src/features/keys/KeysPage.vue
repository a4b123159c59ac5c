<script setup lang="ts">
import { KeyRound } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import EmptyState from '@/design/EmptyState.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'
import PageFrame from '@/design/PageFrame.vue'
import SearchField from '@/design/SearchField.vue'

import KeyRow from './KeyRow.vue'

const { t } = useI18n()
const listing = useListing((query) => unwrap(api.GET('/api/admin/keys', { params: { query } })))

async function revoke(id: string) {
  await unwrap(api.DELETE('/api/admin/keys/{id}', { params: { path: { id } } }))
  await listing.reload()
}
</script>

<template>
  <PageFrame :title="t('keys.title')" :lead="t('keys.lead')">
    <template #actions>
      <RouterLink :to="{ name: 'profile' }">{{ t('keys.makeOwn') }}</RouterLink>
    </template>
    <div class="stack">
      <SearchField v-model="listing.typed" :label="t('keys.search')" />
      <PagedList :label="t('keys.title')" :listing>
        <template #default="{ item }"><KeyRow :api-key="item" :revoke with-owner /></template>
        <template #empty><EmptyState :icon="KeyRound" :title="t('keys.none')" /></template>
      </PagedList>
    </div>
  </PageFrame>
</template>
