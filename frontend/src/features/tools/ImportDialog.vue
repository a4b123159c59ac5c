<script setup lang="ts">
import { computed, ref, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, ApiError, unwrap } from '@/api/client'
import { FormError } from '@/api/requests'
import type { SpecificationPreview, ToolService } from '@/api/types'
import CardChoice from '@/design/CardChoice.vue'
import FileField from '@/design/FileField.vue'
import FormDialog from '@/design/FormDialog.vue'
import TextField from '@/design/TextField.vue'

import OperationsDialog from './OperationsDialog.vue'
import RefusedHost from './RefusedHost.vue'

const LARGEST_MB = 20

/** Without a service, the import makes one. */
defineProps<{ service?: ToolService }>()
const emit = defineEmits<{ close: [] }>()

const { t } = useI18n()
const from = ref<'url' | 'file'>('url')
const url = ref('')
const authorization = ref('')
const file = shallowRef<File>()
const refused = ref<string>()
const preview = shallowRef<SpecificationPreview>()
const dialog = shallowRef<{ submit: () => Promise<void> }>()
const sources = computed(() =>
  (['url', 'file'] as const).map((value) => ({
    value,
    label: t(`tools.import.${value}`),
    text: t(`tools.import.${value}Text`),
  })),
)

function upload(chosen: File) {
  if (chosen.size > LARGEST_MB * 2 ** 20) throw new FormError(t('tools.import.tooLarge', { limit: LARGEST_MB }))
  const form = new FormData()
  form.set('file', chosen)
  return api.POST('/api/admin/tool-services/previews/file', { body: { file: '' }, bodySerializer: () => form })
}

async function load() {
  const headers: Record<string, string> = authorization.value ? { Authorization: authorization.value } : {}
  try {
    preview.value = await unwrap(
      from.value === 'file'
        ? upload(file.value!)
        : api.POST('/api/admin/tool-services/previews', { body: { url: url.value, headers } }),
    )
  } catch (error) {
    refused.value = error instanceof ApiError ? error.errors?.host : undefined
    throw refused.value ? new FormError() : error
  }
}

// The first step closes itself once it has loaded the file, and the second takes its place.
const closeFirstStep = () => preview.value || emit('close')
</script>

<template>
  <OperationsDialog v-if="preview" :preview :service @close="emit('close')" />
  <FormDialog
    v-else
    ref="dialog"
    wide
    :title="t('tools.import.title')"
    :submit-label="t('common.next')"
    :action="load"
    @close="closeFirstStep"
  >
    <CardChoice v-model="from" :label="t('tools.import.lead')" :options="sources" />
    <template v-if="from === 'url'">
      <TextField v-model="url" code :label="t('tools.import.address')" />
      <TextField
        v-model="authorization"
        type="password"
        optional
        :label="t('tools.import.authorization')"
        :hint="t('tools.import.authorizationHint')"
      />
      <RefusedHost v-if="refused" :host="refused" :retry="dialog?.submit" />
    </template>
    <FileField v-else :label="t('tools.import.choose')" @choose="file = $event" />
  </FormDialog>
</template>
