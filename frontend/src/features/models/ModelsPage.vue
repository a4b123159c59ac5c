<script setup lang="ts">
import { useIntervalFn } from '@vueuse/core'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { ModelForm } from '@/api/types'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'

import IndexStatus from './IndexStatus.vue'
import ModelCard from './ModelCard.vue'

const { t, n } = useI18n()
const { data: chosen, error, loading, reload } = useLoaded(() => unwrap(api.GET('/api/admin/ai')))
useIntervalFn(() => chosen.value?.index.rebuild && !loading.value && reload(), 1000)

const save = (body: ModelForm) => unwrap(api.PUT('/api/admin/ai/embedding', { body })).then(reload)
const restore = () => unwrap(api.DELETE('/api/admin/ai/embedding')).then(reload)

async function test(body: ModelForm) {
  const { dimensions, durationMs } = await unwrap(api.POST('/api/admin/ai/embedding/test', { body }))
  return t('models.works', { dimensions: n(dimensions), milliseconds: n(durationMs) })
}
</script>

<template>
  <PageFrame :title="t('models.title')" :lead="t('models.lead')">
    <ModelCard v-if="chosen" name="embedding" :saved="chosen.embedding" :save :restore :test>
      <IndexStatus :index="chosen.index" :chosen="chosen.embedding.model" @changed="reload" />
    </ModelCard>
    <LoadState v-else :error="error" @retry="reload" />
  </PageFrame>
</template>
