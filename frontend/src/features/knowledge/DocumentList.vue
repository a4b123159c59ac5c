<script setup lang="ts">
import { Search, SearchX } from '@lucide/vue'
import { refDebounced, useIntervalFn, watchThrottled } from '@vueuse/core'
import { NButton, NInput, NSelect } from 'naive-ui'
import { computed, ref, shallowRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { useErrorText, useLoaded } from '@/api/requests'
import type { Collection, DocumentInfo } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import EmptyState from '@/design/EmptyState.vue'
import LoadState from '@/design/LoadState.vue'
import PageStepper from '@/design/PageStepper.vue'
import ProblemNote from '@/design/ProblemNote.vue'

import ChunkPanel from './ChunkPanel.vue'
import DocumentRow from './DocumentRow.vue'
import { useUploads } from './uploads'

const PAGE_SIZE = 25

const props = defineProps<{ collection: Collection }>()
const emit = defineEmits<{ changed: [] }>()

const { t } = useI18n()
const errorText = useErrorText()
const confirmDelete = useConfirmedDelete()
const uploads = useUploads()
const typed = ref('')
const search = refDebounced(
  computed(() => typed.value.trim()),
  200,
)
const status = ref<DocumentInfo['status'] | null>(null)
const offset = ref(0)
const previewed = shallowRef<DocumentInfo>()
const statuses = computed(() =>
  ['ready', 'processing', 'queued', 'failed'].map((value) => ({ value, label: t(`knowledge.status.${value}`) })),
)

watch([search, status], () => (offset.value = 0))
const {
  data: page,
  error,
  loading,
  reload,
} = useLoaded(() => {
  const query = {
    collection: props.collection.name,
    search: search.value || undefined,
    status: status.value ?? undefined,
    limit: PAGE_SIZE,
    offset: offset.value,
  }
  return unwrap(api.GET('/api/admin/knowledge/documents', { params: { query } }))
}, [search, status, offset, () => props.collection.name])

// Under a status filter, documents that are not on screen may move into it.
const changing = computed(
  () => status.value || page.value?.items.some((item) => item.status === 'queued' || item.status === 'processing'),
)
useIntervalFn(
  () => !loading.value && !document.hidden && !hasStatus(error.value, 401) && reload(),
  () => (changing.value ? 1000 : 10_000),
)
watchThrottled(() => uploads.finished, refresh, { throttle: 500 })

async function refresh() {
  emit('changed')
  await reload()
}

function remove({ id, name }: DocumentInfo) {
  confirmDelete(t('knowledge.documents.deleteTitle'), t('knowledge.documents.deleteText', { name }), async () => {
    await unwrap(api.DELETE('/api/admin/knowledge/documents/{id}', { params: { path: { id } } }))
    await refresh()
  })
}
</script>

<template>
  <LoadState v-if="!page" :error="error" @retry="reload" />
  <section
    v-else-if="page.total || collection.documentCount"
    class="stack"
    :aria-label="t('knowledge.documents.title')"
  >
    <div class="filters row">
      <h2 class="grow">{{ t('knowledge.documents.title') }}</h2>
      <NInput
        v-model:value="typed"
        class="search"
        clearable
        :placeholder="t('knowledge.documents.search')"
        :input-props="{ 'aria-label': t('knowledge.documents.search') }"
      >
        <template #prefix><Search class="muted" /></template>
      </NInput>
      <NSelect
        v-model:value="status"
        class="status"
        role="group"
        clearable
        :options="statuses"
        :placeholder="t('knowledge.documents.anyStatus')"
        :aria-label="t('knowledge.documents.status')"
      />
    </div>
    <ProblemNote v-if="error" :text="errorText(error)">
      <NButton size="small" @click="reload">{{ t('common.retry') }}</NButton>
    </ProblemNote>
    <ul v-if="page.total" class="card plain-list">
      <DocumentRow
        v-for="item in page.items"
        :key="item.id"
        :document="item"
        @preview="previewed = item"
        @remove="remove(item)"
      />
    </ul>
    <div v-else class="card"><EmptyState :icon="SearchX" :title="t('knowledge.documents.noMatch')" /></div>
    <PageStepper v-model:offset="offset" :total="page.total" :size="PAGE_SIZE" />
    <ChunkPanel v-if="previewed" :document="previewed" @close="previewed = undefined" />
  </section>
</template>

<style scoped>
.stack {
  gap: 12px;
}
.filters .search {
  width: 240px;
}
.filters .status {
  width: 140px;
}
@media (max-width: 600px) {
  .filters {
    flex-wrap: wrap;
  }
  .filters h2 {
    flex-basis: 100%;
  }
  .filters .search {
    flex: 1;
    width: 0;
  }
}
</style>
