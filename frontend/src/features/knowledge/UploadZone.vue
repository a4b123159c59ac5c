<script setup lang="ts">
import { CloudUpload } from '@lucide/vue'
import { useDropZone } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { FormError, useAttempt, useLoaded } from '@/api/requests'

import { droppedFiles, type NamedFile, pickedFiles } from './dropped'
import { useFileSize } from './size'
import { useUploads } from './uploads'

/** `destination` gives the name of the collection, and may first have to create it. */
const props = defineProps<{ destination: () => string | Promise<string>; roomy: boolean }>()

const { t } = useI18n()
const attempt = useAttempt()
const fileSize = useFileSize()
const uploads = useUploads()
const picker = useTemplateRef('picker')
const folderPicker = useTemplateRef('folderPicker')
const { data: formats } = useLoaded(() => unwrap(api.GET('/api/admin/knowledge/formats')))
// The whole page takes drops: a near miss would make the browser leave it to show the file.
const { isOverDropZone } = useDropZone(document, { onDrop: (_files, event) => take(droppedFiles(event.dataTransfer!)) })

function takePicked({ target }: Event) {
  const input = target as HTMLInputElement
  take(pickedFiles(input.files!))
  // Otherwise choosing the same file again would not count as a change.
  input.value = ''
}

function take(found: NamedFile[] | Promise<NamedFile[]>) {
  void attempt(async () => {
    const files = await found
    if (!files.length) return
    const collection = await props.destination()
    const limit = formats.value?.maxBytes ?? Infinity
    for (const { name, file } of files) {
      const upload = { name, file, collection }
      if (file.size <= limit) uploads.send(upload)
      else uploads.refuse(upload, new FormError(t('knowledge.upload.tooLarge', { limit: fileSize(limit) })))
    }
  })
}
</script>

<template>
  <div class="zone" :class="{ over: isOverDropZone, roomy }">
    <span class="icon-badge"><CloudUpload /></span>
    <div class="words">
      <h3>{{ t(isOverDropZone ? 'knowledge.upload.release' : 'knowledge.upload.drop') }}</h3>
      <p v-if="formats" class="muted small">
        {{
          t('knowledge.upload.formats', {
            extensions: formats.extensions.join(', '),
            limit: fileSize(formats.maxBytes),
          })
        }}
      </p>
    </div>
    <div class="row">
      <NButton type="primary" @click="picker?.click()">{{ t('knowledge.upload.choose') }}</NButton>
      <NButton @click="folderPicker?.click()">{{ t('knowledge.upload.chooseFolder') }}</NButton>
    </div>
    <input ref="folderPicker" type="file" webkitdirectory hidden @change="takePicked" />
    <input ref="picker" type="file" multiple hidden :accept="formats?.extensions.join()" @change="takePicked" />
  </div>
</template>

<style scoped>
.zone {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 16px;
  padding: 16px 20px;
  border: 1px dashed color-mix(in srgb, var(--muted) 50%, transparent);
  border-radius: var(--radius);
  background: var(--sidebar);
  transition:
    border-color 0.15s,
    background 0.15s;
}
.over {
  border-color: var(--accent);
  background: var(--accent-soft);
}
.words {
  flex: 1 1 180px;
}
.roomy {
  flex-direction: column;
  padding-block: 56px;
  text-align: center;
}
.roomy .words {
  flex: none;
}
h3 {
  margin-bottom: 2px;
}
.roomy h3 {
  font-size: var(--text-md);
}
</style>
