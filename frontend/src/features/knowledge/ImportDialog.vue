<script setup lang="ts">
import { NCheckbox, NInput } from 'naive-ui'
import { onUnmounted, ref, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { FormError } from '@/api/requests'
import type { ImportReport } from '@/api/types'
import FileField from '@/design/FileField.vue'
import FormDialog from '@/design/FormDialog.vue'
import FormField from '@/design/FormField.vue'

const MAX_BYTES = 2 * 1024 ** 3

const emit = defineEmits<{ imported: [report: ImportReport] }>()

const { t } = useI18n()
const file = shallowRef<File>()
const name = ref('')
const adminsOnly = ref(false)
const working = ref(false)
const leaving = new AbortController()
onUnmounted(() => leaving.abort())

async function send() {
  if (!file.value) return
  if (file.value.size > MAX_BYTES) throw new FormError(t('knowledge.transfer.tooLarge'))
  working.value = true
  try {
    const request = api.POST('/api/admin/knowledge/collections/import', {
      params: { query: { name: name.value.trim() || undefined, private: adminsOnly.value } },
      // The file is the whole body, which the generated types cannot say.
      body: file.value as never,
      bodySerializer: (body) => body,
      headers: { 'Content-Type': 'application/zip' },
      signal: leaving.signal,
    })
    emit('imported', await unwrap(request))
  } catch (error) {
    throw hasStatus(error, 409) ? new FormError(t('knowledge.transfer.nameTaken')) : error
  } finally {
    working.value = false
  }
}
</script>

<template>
  <FormDialog :title="t('knowledge.transfer.title')" :submit-label="t('knowledge.transfer.import')" :action="send">
    <FileField :label="t('knowledge.transfer.file')" :hint="t('knowledge.transfer.fileHint')" @choose="file = $event" />
    <FormField v-slot="{ input }" :label="t('knowledge.transfer.name')" :hint="t('knowledge.transfer.nameHint')">
      <NInput v-model:value="name" placeholder="" :input-props="input" />
    </FormField>
    <NCheckbox v-model:checked="adminsOnly">{{ t('knowledge.transfer.private') }}</NCheckbox>
    <p v-if="working" class="muted small" role="status">{{ t('knowledge.transfer.working') }}</p>
  </FormDialog>
</template>
