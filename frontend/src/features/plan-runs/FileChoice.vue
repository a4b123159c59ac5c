<script setup lang="ts">
import { FileText, Paperclip, X } from '@lucide/vue'
import { useDropZone, useFileDialog } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import IconButton from '@/design/IconButton.vue'
import { useFileSize } from '@/features/knowledge/size'

const files = defineModel<File[]>({ required: true })

const { t } = useI18n()
const fileSize = useFileSize()
const picker = useFileDialog({ reset: true })
// The whole page takes drops: a near miss would make the browser leave it to show the file.
const { isOverDropZone } = useDropZone(document, {
  onDrop: add,
})

picker.onChange(add)

function add(picked: Iterable<File> | null) {
  files.value = [...new Map([...files.value, ...(picked ?? [])].map((file) => [file.name, file])).values()]
}
</script>

<template>
  <div class="files stack" :class="{ over: isOverDropZone }" role="group" :aria-label="t('planRuns.files.title')">
    <div class="head row">
      <div class="words">
        <p class="title">{{ t('planRuns.files.title') }}</p>
        <p class="muted small">{{ t('planRuns.files.hint') }}</p>
      </div>
      <NButton size="small" @click="picker.open()"
        ><template #icon><Paperclip /></template>{{ t('knowledge.upload.choose') }}</NButton
      >
    </div>
    <ul v-if="files.length" class="plain-list">
      <li v-for="(file, index) in files" :key="file.name" class="row">
        <FileText class="muted" /><span class="truncate grow">{{ file.name }}</span>
        <span class="muted small">{{ fileSize(file.size) }}</span>
        <IconButton
          :icon="X"
          :label="t('forms.remove', { name: file.name })"
          @click="files = files.toSpliced(index, 1)"
        />
      </li>
    </ul>
  </div>
</template>

<style scoped>
.files {
  gap: 8px;
  padding: 12px;
  border: 1px dashed var(--line);
  border-radius: 8px;
}
.over {
  border-color: var(--accent);
  background: var(--accent-soft);
}
.head {
  flex-wrap: wrap;
}
.words {
  flex: 1 1 220px;
}
.title {
  font-weight: 500;
}
</style>
