<script setup lang="ts">
import { KeyRound, Plus } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { Role } from '@/api/types'
import EmptyState from '@/design/EmptyState.vue'
import { useListing } from '@/design/listing'
import PagedList from '@/design/PagedList.vue'

import IssuedKey from './IssuedKey.vue'
import KeyDialog from './KeyDialog.vue'
import KeyRow from './KeyRow.vue'

defineProps<{ role: Role }>()

const { t } = useI18n()
const listing = useListing((query) => unwrap(api.GET('/api/auth/keys', { params: { query } })))
const adding = ref(false)
const secret = ref('')

async function showIssued(issued: string) {
  secret.value = issued
  await listing.reload()
}

async function revoke(id: string) {
  await unwrap(api.DELETE('/api/auth/keys/{id}', { params: { path: { id } } }))
  await listing.reload()
}
</script>

<template>
  <section class="stack">
    <header class="row">
      <div class="words">
        <h2>{{ t('keys.title') }}</h2>
        <p class="muted">{{ t('keys.ownLead') }}</p>
      </div>
      <NButton @click="adding = true"
        ><template #icon><Plus /></template>{{ t('keys.new') }}</NButton
      >
    </header>
    <IssuedKey v-if="secret" :key="secret" :secret @close="secret = ''" />
    <PagedList :label="t('keys.title')" :listing>
      <template #default="{ item }"><KeyRow :api-key="item" :revoke /></template>
      <template #empty><EmptyState :icon="KeyRound" :title="t('keys.none')" /></template>
    </PagedList>
    <KeyDialog v-if="adding" :role @issued="showIssued" @close="adding = false" />
  </section>
</template>

<style scoped>
header {
  flex-wrap: wrap;
}
.words {
  flex: 1 1 280px;
}
</style>
