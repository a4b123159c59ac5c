<script setup lang="ts">
import { Download, FolderInput, Library, Pencil, Plus, Trash2, UserRoundSearch } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, reactive, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { Collection, ImportReport } from '@/api/types'
import { appPath } from '@/basePath'
import { useConfirmedDelete } from '@/design/confirm'
import EmptyState from '@/design/EmptyState.vue'
import IconButton from '@/design/IconButton.vue'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'
import { useSession } from '@/features/account/session'
import { asSaved, type Audience, audienceIcon, useAudienceText } from '@/features/people/audience'
import AudienceChoice from '@/features/people/AudienceChoice.vue'

import CollectionDialog from './CollectionDialog.vue'
import DocumentList from './DocumentList.vue'
import ImportDialog from './ImportDialog.vue'
import ImportSummary from './ImportSummary.vue'
import SyncCard from './SyncCard.vue'
import UploadReport from './UploadReport.vue'
import UploadZone from './UploadZone.vue'

const { t, n } = useI18n()
const route = useRoute()
const router = useRouter()
const confirmDelete = useConfirmedDelete()
const session = useSession()
const audienceText = useAudienceText()
const dialog = ref<{ collection?: Collection }>()
const importing = ref(false)
const imported = ref<ImportReport>()
const firstAudience = reactive<Audience>({ visibility: 'private', groups: [] })

const {
  data: collections,
  error,
  reload,
} = useLoaded(
  async () => (await unwrap(api.GET('/api/admin/knowledge/collections', { params: { query: { limit: 1000 } } }))).items,
)
const current = computed(
  () => collections.value?.find(({ id }) => id === route.query.collection) ?? collections.value?.[0],
)

async function select({ id }: { id: string }) {
  await router.replace({ query: { collection: id } })
}

async function showSaved(collection: { id: string }) {
  await select(collection)
  await reload()
}

async function showImported(report: ImportReport) {
  imported.value = report
  await showSaved(report)
}

async function destination() {
  if (current.value) return current.value.name
  const body = { name: t('knowledge.collection.firstName'), ...asSaved(firstAudience) }
  await showSaved(await unwrap(api.POST('/api/admin/knowledge/collections', { body })))
  return body.name
}

function remove({ id, name, documentCount }: Collection) {
  confirmDelete(
    t('knowledge.collection.deleteTitle'),
    t('knowledge.collection.deleteText', { name, count: n(documentCount) }, documentCount),
    async () => {
      await unwrap(api.DELETE('/api/admin/knowledge/collections/{id}', { params: { path: { id } } }))
      await reload()
    },
  )
}
</script>

<template>
  <PageFrame :title="t('knowledge.title')" :lead="t('knowledge.lead')">
    <template v-if="session.isAdmin" #actions>
      <NButton v-if="current" @click="router.push({ name: 'playground' })"
        ><template #icon><UserRoundSearch /></template>{{ t('knowledge.trial.title') }}</NButton
      >
      <NButton v-if="collections" @click="importing = true"
        ><template #icon><FolderInput /></template>{{ t('knowledge.transfer.import') }}</NButton
      >
      <NButton v-if="collections" @click="dialog = {}"
        ><template #icon><Plus /></template>{{ t('knowledge.collection.new') }}</NButton
      >
    </template>

    <LoadState v-if="!collections" :error="error" @retry="reload" />
    <div v-else-if="!current && !session.isAdmin" class="card">
      <EmptyState
        :icon="Library"
        :title="t('knowledge.collection.noneGiven')"
        :text="t('knowledge.collection.noneGivenText')"
      />
    </div>
    <template v-else>
      <nav v-if="current" class="tabs" :aria-label="t('knowledge.collection.list')">
        <button
          v-for="collection in collections"
          :key="collection.id"
          class="row"
          :aria-current="collection === current"
          :title="audienceText(collection)"
          @click="select(collection)"
        >
          <component :is="audienceIcon(collection)" />
          <span class="truncate">{{ collection.name }}</span>
          <span class="count small">{{ n(collection.documentCount) }}</span>
        </button>
      </nav>

      <div class="stack">
        <div v-if="current" class="row">
          <p class="grow muted">
            <strong>{{ t(`people.audience.${current.visibility}`) }}</strong>
            {{ audienceText(current) }}
          </p>
          <template v-if="session.isAdmin"
            ><IconButton
              :icon="Pencil"
              :label="t('knowledge.collection.edit')"
              @click="dialog = { collection: current }" />
            <IconButton
              :icon="Download"
              :label="t('knowledge.transfer.export')"
              :download="appPath(`/api/admin/knowledge/collections/${current.id}/export`)" />
            <IconButton :icon="Trash2" :label="t('knowledge.collection.delete')" @click="remove(current)"
          /></template>
        </div>
        <ImportSummary
          v-if="imported && imported.id === current?.id"
          :report="imported"
          @close="imported = undefined"
        />
        <UploadZone :destination="destination" :roomy="!current?.documentCount" />
        <UploadReport />
        <SyncCard v-if="current && session.isAdmin" :id="current.id" :key="current.id" @synced="reload" />
      </div>

      <DocumentList
        v-if="current"
        :key="current.id"
        :collection="current"
        :others="collections.filter((other) => other !== current)"
        @changed="reload"
      />
      <div v-else class="stack">
        <AudienceChoice
          v-model:visibility="firstAudience.visibility"
          v-model:groups="firstAudience.groups"
          :label="t('knowledge.visibility.label')"
          :groups-hint="t('knowledge.visibility.groupsHint')"
        />
        <p class="muted">{{ t('knowledge.collection.first', { name: t('knowledge.collection.firstName') }) }}</p>
      </div>
    </template>

    <CollectionDialog v-if="dialog" :collection="dialog.collection" @saved="showSaved" @close="dialog = undefined" />
    <ImportDialog v-if="importing" @imported="showImported" @close="importing = false" />
  </PageFrame>
</template>

<style scoped>
.count {
  padding: 0 7px;
  border-radius: 10px;
  background: var(--hover);
}
strong {
  margin-inline-end: 4px;
  color: var(--text);
  font-weight: 500;
}
</style>
