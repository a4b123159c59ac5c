<script setup lang="ts">
import { Eye } from '@lucide/vue'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import type { DocumentInfo } from '@/api/types'
import IconButton from '@/design/IconButton.vue'

import DocumentViewer from './DocumentViewer.vue'
import DownloadLink from './DownloadLink.vue'

defineProps<{ document: DocumentInfo }>()

const { t } = useI18n()
const open = ref(false)
</script>

<template>
  <span class="actions" :class="{ absent: !document.searchable }">
    <IconButton :icon="Eye" :label="t('viewer.open', { name: document.name })" @click="open = true" />
    <DownloadLink :document-id="document.id" :name="document.name" />
    <DocumentViewer
      v-if="open"
      :label="t('viewer.label')"
      :document-id="document.id"
      :name="document.name"
      @close="open = false"
    />
  </span>
</template>

<style scoped>
.actions {
  display: flex;
}
.absent {
  visibility: hidden;
}
</style>
