<script setup lang="ts">
import { ArrowLeft, Pencil, Trash2 } from '@lucide/vue'
import { NButton, useMessage } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useLoaded, useSubmission } from '@/api/requests'
import type { DataSource } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import IconButton from '@/design/IconButton.vue'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'
import ProblemNote from '@/design/ProblemNote.vue'

import ConnectionDialog from './ConnectionDialog.vue'
import NoteList from './notes/NoteList.vue'
import PolicyEditor from './PolicyEditor.vue'
import QueryLog from './QueryLog.vue'
import SourceState from './SourceState.vue'
import SpreadsheetDialog from './SpreadsheetDialog.vue'

const TABS = ['policy', 'descriptions', 'measures', 'joins', 'examples', 'log'] as const

const { id } = defineProps<{ id: string }>()

const { t, n } = useI18n()
const router = useRouter()
const toast = useMessage()
const confirmDelete = useConfirmedDelete()
const params = { path: { id } }
const tab = ref<(typeof TABS)[number]>('policy')
const changing = ref(false)
const deleted = ref(false)
const { data: source, error, reload } = useLoaded(() => unwrap(api.GET('/api/admin/data-sources/{id}', { params })))

const testing = useSubmission(async () => {
  refreshing.problem.value = ''
  const { tableCount } = await unwrap(api.POST('/api/admin/data-sources/{id}/test', { params }))
  toast.success(t('data.connection.works', { count: n(tableCount) }, tableCount))
})
const refreshing = useSubmission(async () => {
  testing.problem.value = ''
  source.value = await unwrap(api.POST('/api/admin/data-sources/{id}/refresh', { params }))
  toast.success(t('data.refreshed'))
})

function show(saved: DataSource) {
  source.value = saved
  testing.problem.value = refreshing.problem.value = ''
}

function remove({ name }: DataSource) {
  confirmDelete(t('data.deleteTitle'), t('data.deleteText', { name }), async () => {
    await unwrap(api.DELETE('/api/admin/data-sources/{id}', { params }))
    deleted.value = true
    await router.replace({ query: {} })
  })
}
</script>

<template>
  <PageFrame :title="source?.name ?? t('data.title')" :lead="source ? (source.address ?? t('data.fromDocument')) : ''">
    <template #before>
      <RouterLink class="back row" :to="{ query: {} }"><ArrowLeft />{{ t('data.all') }}</RouterLink>
    </template>
    <template v-if="source" #actions>
      <div class="row">
        <template v-if="!source.documentId">
          <NButton :loading="testing.busy.value" @click="testing.submit">{{ t('data.test') }}</NButton>
          <NButton :loading="refreshing.busy.value" @click="refreshing.submit">{{ t('data.refresh') }}</NButton>
        </template>
        <IconButton :icon="Pencil" :label="t('data.change')" @click="changing = true" />
        <IconButton :icon="Trash2" :label="t('data.delete')" @click="remove(source)" />
      </div>
    </template>

    <LoadState v-if="!source" :error @retry="reload" />
    <template v-else-if="!deleted">
      <ProblemNote :text="testing.problem.value || refreshing.problem.value" />
      <SourceState :source />
      <nav class="tabs" :aria-label="t('data.parts')">
        <button v-for="name in TABS" :key="name" :aria-current="name === tab" @click="tab = name">
          {{ t(`data.${name}.title`) }}
        </button>
      </nav>
      <PolicyEditor v-show="tab === 'policy'" :source @saved="show" />
      <QueryLog v-if="tab === 'log'" :id />
      <NoteList v-else-if="tab !== 'policy'" :key="tab" :kind="tab" :source @saved="show" />

      <template v-if="changing">
        <SpreadsheetDialog
          v-if="source.documentId"
          :source
          :document-id="source.documentId"
          @saved="show"
          @close="changing = false"
        />
        <ConnectionDialog v-else :source @saved="show" @close="changing = false" />
      </template>
    </template>
  </PageFrame>
</template>

<style scoped>
.back {
  justify-self: start;
  gap: 6px;
  margin-bottom: -12px;
  text-decoration: none;
}
</style>
