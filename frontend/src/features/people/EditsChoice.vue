<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import CheckList from '@/design/CheckList.vue'
import LoadState from '@/design/LoadState.vue'

const chosen = defineModel<string[]>({ required: true })

const { t } = useI18n()
const {
  data: options,
  error,
  reload,
} = useLoaded(async () => {
  const { items } = await unwrap(api.GET('/api/admin/knowledge/collections', { params: { query: { limit: 1000 } } }))
  return items.map(({ id, name }) => ({ value: id, label: name }))
})
</script>

<template>
  <LoadState v-if="!options" :error @retry="reload" />
  <CheckList v-else v-model="chosen" :label="t('users.edits')" :options>
    <p v-if="!options.length" class="muted">{{ t('users.noCollections') }}</p>
  </CheckList>
</template>
