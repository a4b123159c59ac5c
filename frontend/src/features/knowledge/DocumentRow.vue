<script setup lang="ts">
import { CircleAlert, CircleCheck, Clock, LoaderCircle, Lock, Trash2, UsersRound } from '@lucide/vue'
import { NProgress } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { DocumentInfo } from '@/api/types'
import IconButton from '@/design/IconButton.vue'
import { useSession } from '@/features/account/session'
import MakeSourceButton from '@/features/data/MakeSourceButton.vue'
import { useNameList } from '@/features/people/audience'
import ViewActions from '@/features/viewer/ViewActions.vue'

import { useFileSize } from './size'

const props = defineProps<{ document: DocumentInfo }>()
const selected = defineModel<boolean>('selected', { required: true })
defineEmits<{ preview: []; narrow: []; remove: [] }>()

const { t, d } = useI18n()
const fileSize = useFileSize()
const list = useNameList()
const session = useSession()
const icons = { queued: Clock, processing: LoaderCircle, ready: CircleCheck, failed: CircleAlert }

const facts = computed(() => {
  const { size, pageCount, chunkCount, version, updatedAt } = props.document
  return [
    fileSize(size),
    pageCount && t('knowledge.documents.pages', pageCount),
    chunkCount && t('knowledge.documents.passages', chunkCount),
    version > 1 && t('knowledge.documents.version', { version }),
    d(new Date(updatedAt), { dateStyle: 'medium', timeStyle: 'short' }),
  ]
    .filter(Boolean)
    .join(' · ')
})
</script>

<template>
  <li>
    <input
      v-model="selected"
      class="pick"
      type="checkbox"
      :aria-label="t('knowledge.bulk.select', { name: document.name })"
    />
    <div class="about">
      <button
        v-if="document.searchable"
        class="name"
        :title="t('knowledge.documents.preview')"
        @click="$emit('preview')"
      >
        {{ document.name }}
      </button>
      <span v-else class="name">{{ document.name }}</span>
      <p class="muted small">{{ facts }}</p>
      <p v-if="document.groups" class="narrowed note row small">
        <Lock />{{
          document.groups.length
            ? t('knowledge.narrow.onlyGroups', { groups: list(document.groups) })
            : t('knowledge.narrow.onlyEditors')
        }}
      </p>
      <p v-if="document.error" class="note danger">{{ document.error }}</p>
      <p v-if="document.warning" class="note warning">{{ document.warning }}</p>
      <p v-if="document.searchable && document.status !== 'ready'" class="note muted">
        {{ t(`knowledge.documents.${document.awaitsVectors ? 'awaitsVectors' : 'earlierVersion'}`) }}
      </p>
      <MakeSourceButton v-if="session.isAdmin" class="note" :document="document" />
    </div>
    <div class="status small" :class="document.status">
      <span class="row">
        <component :is="icons[document.status]" :class="{ spin: document.status === 'processing' }" />
        {{ t(`knowledge.status.${document.status}`) }}
      </span>
      <NProgress
        v-if="document.status === 'processing'"
        :percentage="Math.round(document.progress * 100)"
        :show-indicator="false"
        :height="4"
        color="var(--accent)"
      />
    </div>
    <div class="view">
      <ViewActions :document="document" /><IconButton
        :icon="UsersRound"
        :label="t('knowledge.narrow.one', { name: document.name })"
        @click="$emit('narrow')"
      />
    </div>
    <IconButton
      class="remove"
      :icon="Trash2"
      :label="t('knowledge.documents.delete', { name: document.name })"
      @click="$emit('remove')"
    />
  </li>
</template>

<style scoped>
li {
  display: grid;
  grid-template: 'pick about status view remove' / auto minmax(0, 1fr) 110px auto auto;
  align-items: center;
  gap: 6px 14px;
  padding: 12px 12px 12px 20px;
}
.pick {
  grid-area: pick;
}
.about {
  grid-area: about;
}
.view {
  display: flex;
  grid-area: view;
}
.remove {
  justify-self: end;
  grid-area: remove;
}
.name {
  max-width: 100%;
  border-radius: 4px;
  font-weight: 500;
  overflow-wrap: anywhere;
}
button.name:hover {
  color: var(--accent);
  text-decoration: underline;
}
.note {
  margin-top: 4px;
}
.narrowed {
  gap: 6px;
  font-weight: 500;
}
.status {
  display: grid;
  grid-area: status;
  gap: 6px;
  color: var(--muted);
  font-weight: 500;
}
.status .row {
  gap: 6px;
}
.ready {
  color: var(--accent);
}
.failed {
  color: var(--danger);
}
@media (max-width: 600px) {
  li {
    grid-template: 'pick about remove' 'pick status view' / auto minmax(0, 1fr) auto;
    padding-inline: 16px 8px;
  }
}
</style>
