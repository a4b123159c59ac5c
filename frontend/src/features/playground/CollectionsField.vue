<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import CheckList from '@/design/CheckList.vue'

const chosen = defineModel<string[]>({ required: true })

const { t } = useI18n()
const { data: collections } = useLoaded(() =>
  unwrap(api.GET('/api/admin/knowledge/collections', { params: { query: { limit: 1000 } } })),
)
</script>

<template>
  <CheckList
    v-if="collections?.total"
    v-model="chosen"
    :label="t('playground.collections')"
    :hint="t('playground.collectionsHint')"
    :options="collections.items.map(({ name }) => ({ value: name, label: name }))"
  />
</template>
