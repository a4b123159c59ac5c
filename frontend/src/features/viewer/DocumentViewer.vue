<script setup lang="ts">
import { LocateFixed, RotateCw, ZoomIn, ZoomOut } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { computed, ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { Citation } from '@/api/types'
import IconButton from '@/design/IconButton.vue'
import LoadState from '@/design/LoadState.vue'
import PassageText from '@/design/PassageText.vue'
import { usePlace } from '@/design/place'
import SidePanel from '@/design/SidePanel.vue'

import DownloadLink from './DownloadLink.vue'
import PageTurner from './PageTurner.vue'
import PageView from './PageView.vue'
import TextView, { PASSAGES_A_PART } from './TextView.vue'

const MODES = ['original', 'text'] as const
const MAX_ZOOM = 3

/** A passage that is only near the question is no `evidence`, so nothing in it is highlighted. */
const props = defineProps<{
  label: string
  documentId: string
  name: string
  docked?: boolean
  citation?: Citation
  evidence?: boolean
}>()
const emit = defineEmits<{ close: []; checked: [documentId: string, liveVersion: number | undefined] }>()

const { t } = useI18n()
const place = usePlace()
const mode = ref<(typeof MODES)[number]>('text')
const page = ref(1)
const part = ref(1)
const zoom = ref(1)
const quarterTurns = ref(0)
const wantsCurrent = ref(false)

const { data, error, reload } = useLoaded(() => {
  const { citation, documentId: id } = props
  const body = { cited: citation && { chunkId: citation.chunkId!, quote: citation.quote } }
  return unwrap(api.POST('/api/documents/{id}/view', { params: { path: { id } }, body }))
})
const gone = computed(() => hasStatus(error.value, 404))
const changed = computed(() => !!props.citation && !!data.value && data.value.version !== props.citation.version)
const view = computed(() => (error.value || (changed.value && !wantsCurrent.value) ? undefined : data.value))

const spot = computed(() => data.value?.spot)
const quote = computed(() => (props.evidence && spot.value && props.citation?.quote) || '')
const quotePage = computed(() => spot.value?.page ?? 1)
const quotePart = computed(() => Math.floor((spot.value?.position ?? 0) / PASSAGES_A_PART) + 1)
const atQuote = computed(() =>
  mode.value === 'text' ? part.value === quotePart.value : page.value === quotePage.value,
)

function toQuote() {
  page.value = quotePage.value
  part.value = quotePart.value
}

watch(
  () => data.value?.version,
  () => {
    mode.value = data.value?.pageCount ? 'original' : 'text'
    toQuote()
  },
)
watch([data, gone], () => emit('checked', props.documentId, gone.value ? undefined : data.value?.version))
</script>

<template>
  <SidePanel
    :label="label"
    :title="name"
    :subtitle="citation && !(view && changed) ? place(citation) : undefined"
    :docked="docked"
    wide
    @close="emit('close')"
  >
    <template v-if="view" #tools>
      <div class="tools row">
        <div v-if="view.pageCount" class="modes small" role="group" :aria-label="t('viewer.view')">
          <button v-for="each in MODES" :key="each" :aria-pressed="mode === each" @click="mode = each">
            {{ t(`viewer.${each}`) }}
          </button>
        </div>
        <PageTurner v-if="mode === 'original'" v-model="page" :total="view.pageCount" :unit="t('viewer.page')" />
        <PageTurner
          v-else
          v-model="part"
          :total="Math.ceil(view.chunkCount / PASSAGES_A_PART)"
          :unit="t('viewer.part')"
        />
        <div class="end">
          <IconButton v-if="spot && !atQuote" :icon="LocateFixed" :label="t('viewer.toQuote')" @click="toQuote" />
          <template v-if="mode === 'original'">
            <IconButton :icon="RotateCw" :label="t('viewer.rotate')" @click="quarterTurns++" />
            <IconButton :icon="ZoomOut" :label="t('viewer.zoomOut')" :disabled="zoom <= 1" @click="zoom -= 0.5" />
            <IconButton :icon="ZoomIn" :label="t('viewer.zoomIn')" :disabled="zoom >= MAX_ZOOM" @click="zoom += 0.5" />
          </template>
          <DownloadLink :document-id="documentId" :name="name" />
        </div>
      </div>
      <p v-if="changed" class="notice warning small" role="status">
        {{ t(spot ? 'viewer.stillThere' : 'viewer.notThere') }}
      </p>
    </template>

    <template v-if="view">
      <PageView
        v-if="mode === 'original'"
        :key="`original ${view.version}`"
        :document-id="documentId"
        :name="name"
        :version="view.version"
        :page="page"
        :quote="page === quotePage ? quote : ''"
        :zoom="zoom"
        :quarter-turns="quarterTurns"
        @stale="reload"
        @show-text="mode = 'text'"
      />
      <TextView
        v-else
        :key="`text ${view.version}`"
        :document-id="documentId"
        :version="view.version"
        :part="part"
        :target="spot ? { position: spot.position, quote } : undefined"
        @stale="reload"
      />
    </template>
    <template v-else-if="citation && (gone || (changed && !error))">
      <p class="warning" role="status">{{ t(gone ? 'viewer.gone' : 'viewer.changed') }}</p>
      <blockquote><PassageText :text="citation.quote" /></blockquote>
      <NButton v-if="!gone" class="current" @click="wantsCurrent = true">{{ t('viewer.openCurrent') }}</NButton>
    </template>
    <template v-else>
      <blockquote v-if="citation && error"><PassageText :text="citation.quote" /></blockquote>
      <LoadState :error="error" @retry="reload" />
    </template>
  </SidePanel>
</template>

<style scoped>
.tools {
  flex-wrap: wrap;
  gap: 0 8px;
  padding: 6px 16px 6px 24px;
  border-bottom: 1px solid var(--line);
}
.end {
  display: flex;
  margin-inline-start: auto;
}
.modes {
  display: flex;
  padding: 2px;
  border-radius: 8px;
  background: var(--hover);
}
.modes button {
  padding: 3px 10px;
  border-radius: 6px;
  color: var(--muted);
  font-weight: 500;
}
.modes [aria-pressed='true'] {
  background: var(--surface);
  color: var(--text);
}
.notice {
  padding: 8px 24px;
  border-bottom: 1px solid var(--line);
}
blockquote {
  padding-inline-start: 16px;
  border-inline-start: 2px solid var(--accent);
}
.current {
  justify-self: start;
}
</style>
