<script setup lang="ts">
import { useIntervalFn } from '@vueuse/core'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { ChatForm, ModelForm, Trial } from '@/api/types'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'

import IndexStatus from './IndexStatus.vue'
import ModelCard from './ModelCard.vue'
import ProxyCard from './ProxyCard.vue'
import SearchPresetCard from './SearchPresetCard.vue'

const CHAT_ROLES = ['chat', 'fallback', 'vision'] as const

const { t, n } = useI18n()
const { data: chosen, error, loading, reload } = useLoaded(() => unwrap(api.GET('/api/admin/ai')))
useIntervalFn(() => chosen.value?.index.rebuild && !loading.value && reload(), 1000)

const verdict = ({ durationMs, callsTools }: Trial) =>
  t(callsTools === false ? 'models.worksWithoutTools' : 'models.works', { milliseconds: n(durationMs) })

function chat(role: (typeof CHAT_ROLES)[number]) {
  const params = { path: { role } }
  return {
    save: (body: ChatForm) => unwrap(api.PUT('/api/admin/ai/{role}', { params, body })).then(reload),
    restore: () => unwrap(api.DELETE('/api/admin/ai/{role}', { params })).then(reload),
    test: (body: ChatForm) => unwrap(api.POST('/api/admin/ai/{role}/test', { params, body })).then(verdict),
  }
}

const embedding = {
  save: (body: ModelForm) => unwrap(api.PUT('/api/admin/ai/embedding', { body })).then(reload),
  restore: () => unwrap(api.DELETE('/api/admin/ai/embedding')).then(reload),
  async test(body: ModelForm) {
    const { dimensions, durationMs } = await unwrap(api.POST('/api/admin/ai/embedding/test', { body }))
    return t('models.embedding.works', { dimensions: n(dimensions), milliseconds: n(durationMs) })
  },
}

const rerank = {
  save: (body: ModelForm) => unwrap(api.PUT('/api/admin/ai/rerank', { body })).then(reload),
  restore: () => unwrap(api.DELETE('/api/admin/ai/rerank')).then(reload),
  test: (body: ModelForm) => unwrap(api.POST('/api/admin/ai/rerank/test', { body })).then(verdict),
}
</script>

<template>
  <PageFrame :title="t('models.title')" :lead="t('models.lead')">
    <template v-if="chosen">
      <ModelCard
        v-for="role in CHAT_ROLES"
        :key="role"
        :name="role"
        :saved="chosen[role]"
        :presets="chosen.presets.chat"
        v-bind="chat(role)"
      />
      <SearchPresetCard :saved="chosen.searchPreset" :models="chosen.presets.search" @changed="reload" />
      <ModelCard
        name="embedding"
        :saved="chosen.embedding"
        :default-model="chosen.presets.search.english?.embedding.model"
        :presets="chosen.presets.embedding"
        v-bind="embedding"
      >
        <IndexStatus :index="chosen.index" :chosen="chosen.embedding.model" @changed="reload" />
      </ModelCard>
      <ModelCard
        name="rerank"
        :saved="chosen.rerank"
        :default-model="chosen.presets.search.english?.rerank.model"
        :presets="chosen.presets.rerank"
        v-bind="rerank"
      />
      <ProxyCard :saved="chosen.proxy" @changed="reload" />
    </template>
    <LoadState v-else :error="error" @retry="reload" />
  </PageFrame>
</template>
