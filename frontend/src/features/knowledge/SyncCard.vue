<script setup lang="ts">
import { FolderSync, Pencil, Unlink } from '@lucide/vue'
import { useIntervalFn } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { computed, ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { useAttempt, useLoaded } from '@/api/requests'
import IconButton from '@/design/IconButton.vue'
import ProblemNote from '@/design/ProblemNote.vue'

import SyncDialog from './SyncDialog.vue'

const ROUTE = '/api/admin/knowledge/collections/{id}/sync'

const props = defineProps<{ id: string }>()
const emit = defineEmits<{ synced: [] }>()

const { t, d } = useI18n()
const attempt = useAttempt()
const editing = ref(false)
const request = () => ({ params: { path: { id: props.id } } })
const { data: state, error, loading, reload } = useLoaded(() => unwrap(api.GET(ROUTE, request())))
const source = computed(() => state.value?.source)
const result = computed(() => source.value?.lastResult)
const when = (time: string) => d(new Date(time), { dateStyle: 'medium', timeStyle: 'short' })

useIntervalFn(
  () => (source.value || error.value) && !loading.value && !document.hidden && !hasStatus(error.value, 401) && reload(),
  () => (source.value?.syncing ? 1000 : 10_000),
)
watch(
  () => result.value?.finishedAt,
  () => emit('synced'),
)

async function send(method: 'POST' | 'DELETE') {
  await attempt(() => (method === 'POST' ? unwrap(api.POST(ROUTE, request())) : unwrap(api.DELETE(ROUTE, request()))))
  await reload()
}
</script>

<template>
  <section v-if="source" class="card stack" :aria-label="t('knowledge.sync.title')">
    <div class="head row">
      <FolderSync class="muted" />
      <div class="about grow">
        <h3>{{ source.location }}</h3>
        <p v-if="source.syncing" class="muted small" role="status">{{ t('knowledge.sync.syncing') }}</p>
        <p v-else-if="result" class="muted small" role="status">
          {{ t('knowledge.sync.result', { ...result, time: when(result.finishedAt), next: when(source.nextSyncAt) }) }}
        </p>
      </div>
      <NButton :loading="source.syncing" @click="send('POST')">{{ t('knowledge.sync.now') }}</NButton>
      <IconButton :icon="Pencil" :label="t('knowledge.sync.edit')" @click="editing = true" />
      <IconButton :icon="Unlink" :label="t('knowledge.sync.stop')" @click="send('DELETE')" />
    </div>
    <ProblemNote :text="result?.problem ?? undefined" />
    <details v-if="result?.skippedCount">
      <summary class="warning">{{ t('knowledge.sync.skipped', result.skippedCount) }}</summary>
      <ul class="plain-list">
        <li v-for="{ name, reason } in result.skipped" :key="name">
          {{ name }}
          <p class="muted small">{{ reason }}</p>
        </li>
      </ul>
    </details>
  </section>
  <div v-else-if="state">
    <NButton text @click="editing = true"
      ><template #icon><FolderSync /></template>{{ t('knowledge.sync.follow') }}</NButton
    >
  </div>
  <SyncDialog v-if="editing && state" :id="id" :state="state" @saved="reload" @close="editing = false" />
</template>

<style scoped>
section {
  gap: 10px;
  padding: 14px 12px 14px 20px;
}
.head {
  flex-wrap: wrap;
}
.about {
  flex-basis: 200px;
  margin-inline-start: 6px;
  overflow-wrap: anywhere;
}
details {
  padding-inline-start: 30px;
}
summary {
  cursor: pointer;
}
ul {
  max-height: 240px;
  overflow-y: auto;
}
li {
  padding-top: 8px;
}
</style>
