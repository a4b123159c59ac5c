<script setup lang="ts">
import { SearchX } from '@lucide/vue'
import { refDebounced, useIntervalFn, watchThrottled } from '@vueuse/core'
import { NButton, NSelect } from 'naive-ui'
import { computed, reactive, ref, shallowRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { useAttempt, useErrorText, useLoaded } from '@/api/requests'
import type { Collection, DocumentInfo } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import EmptyState from '@/design/EmptyState.vue'
import LoadState from '@/design/LoadState.vue'
import PageStepper from '@/design/PageStepper.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import SearchField from '@/design/SearchField.vue'

import BulkActions from './BulkActions.vue'
import ChunkPanel from './ChunkPanel.vue'
import DocumentRow from './DocumentRow.vue'
import NarrowDialog from './NarrowDialog.vue'
import { useUploads } from './uploads'

const PAGE_SIZE = 25
const LONGEST_PAGE = 1000
const MOST_SELECTED = 10_000

const props = defineProps<{ collection: Collection; others: Collection[] }>()
const emit = defineEmits<{ changed: [] }>()

const { t, n } = useI18n()
const attempt = useAttempt()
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
const narrowed = shallowRef<DocumentInfo>()
const statuses = computed(() =>
  ['ready', 'processing', 'queued', 'failed'].map((value) => ({ value, label: t(`knowledge.status.${value}`) })),
)

const selected = reactive(new Set<string>())

watch([search, status], () => {
  offset.value = 0
  selected.clear()
})
const {
  data: page,
  error,
  loading,
  reload,
} = useLoaded(
  () => list(PAGE_SIZE, offset.value),
  [search, status, offset, () => props.collection.name, () => props.collection.documentCount],
)
const pageSelected = computed({
  get: () => !!page.value?.items.every(({ id }) => selected.has(id)),
  set: (chosen) => page.value?.items.forEach(({ id }) => select(id, chosen)),
})

// Under a status filter, documents that are not on screen may move into it.
const changing = computed(
  () => status.value || page.value?.items.some((item) => item.status === 'queued' || item.status === 'processing'),
)
useIntervalFn(
  () => !loading.value && !document.hidden && !hasStatus(error.value, 401) && reload(),
  () => (changing.value ? 1000 : 10_000),
)
watchThrottled(() => uploads.finished, refresh, { throttle: 500 })

function list(limit: number, from: number) {
  const filters = {
    collection: props.collection.name,
    search: search.value || undefined,
    status: status.value ?? undefined,
  }
  return unwrap(api.GET('/api/admin/knowledge/documents', { params: { query: { ...filters, limit, offset: from } } }))
}

function select(id: string, chosen: boolean) {
  if (chosen) selected.add(id)
  else selected.delete(id)
}

async function selectAll() {
  const shown = () => `${status.value} ${search.value}`
  const asked = shown()
  for (let from = 0; from < (page.value?.total ?? 0); from += LONGEST_PAGE) {
    const { items } = await list(LONGEST_PAGE, from)
    // What matched an earlier filter must not be selected unseen.
    if (shown() !== asked) return
    for (const { id } of items) selected.add(id)
  }
}

async function finishBulk() {
  selected.clear()
  await refresh()
}

async function refresh() {
  emit('changed')
  await reload()
}

function remove({ id, name, synced }: DocumentInfo) {
  const text = t(synced ? 'knowledge.documents.deleteSyncedText' : 'knowledge.documents.deleteText', { name })
  confirmDelete(t('knowledge.documents.deleteTitle'), text, async () => {
    await unwrap(api.DELETE('/api/admin/knowledge/documents/{id}', { params: { path: { id } } }))
    selected.delete(id)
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
      <SearchField v-model="typed" class="search" :label="t('knowledge.documents.search')" />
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
    <div v-if="page.total" class="bulk row">
      <input v-model="pageSelected" type="checkbox" :aria-label="t('knowledge.bulk.selectPage')" />
      <template v-if="selected.size">
        <span role="status">{{ t('knowledge.bulk.selected', selected.size) }}</span>
        <NButton
          v-if="selected.size < page.total && page.total <= MOST_SELECTED"
          text
          type="primary"
          @click="attempt(selectAll)"
          >{{ t('knowledge.bulk.selectAll', { count: n(page.total) }) }}</NButton
        >
        <NButton text @click="selected.clear()">{{ t('knowledge.bulk.clear') }}</NButton>
        <BulkActions class="actions" :ids="[...selected]" :destinations="others" @done="finishBulk" />
      </template>
      <span v-else class="muted" aria-hidden="true">{{ t('knowledge.bulk.selectPage') }}</span>
    </div>
    <ul v-if="page.total" class="card plain-list divided">
      <DocumentRow
        v-for="item in page.items"
        :key="item.id"
        :document="item"
        :selected="selected.has(item.id)"
        @update:selected="select(item.id, $event)"
        @preview="previewed = item"
        @narrow="narrowed = item"
        @remove="remove(item)"
      />
    </ul>
    <div v-else class="card"><EmptyState :icon="SearchX" :title="t('knowledge.documents.noMatch')" /></div>
    <PageStepper v-model:offset="offset" :total="page.total" :size="PAGE_SIZE" />
    <NarrowDialog
      v-if="narrowed"
      :title="t('knowledge.narrow.one', { name: narrowed.name })"
      :ids="[narrowed.id]"
      :groups="narrowed.groups"
      @saved="reload"
      @close="narrowed = undefined"
    />
    <ChunkPanel v-if="previewed" :document="previewed" @close="previewed = undefined" />
  </section>
</template>

<style scoped>
.stack {
  gap: 12px;
}
.bulk {
  flex-wrap: wrap;
  gap: 8px 14px;
  min-height: 28px;
  padding-inline-start: 21px;
}
.actions {
  margin-inline-start: auto;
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
