<script setup lang="ts">
import { ref, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { FormError } from '@/api/requests'
import FileField from '@/design/FileField.vue'
import FormDialog from '@/design/FormDialog.vue'
import SwitchField from '@/features/settings/SwitchField.vue'

const LARGEST_MB = 2

defineEmits<{ close: [] }>()

const { t } = useI18n()
const router = useRouter()
const file = shallowRef<File>()
const replace = ref(false)

async function send() {
  if (file.value!.size > LARGEST_MB * 2 ** 20) throw new FormError(t('plans.import.tooLarge', { limit: LARGEST_MB }))
  const form = new FormData()
  form.set('file', file.value!)
  const params = { query: { replace: replace.value } }
  const { id } = await unwrap(
    api.POST('/api/admin/plans/import', { params, body: { file: '' }, bodySerializer: () => form }),
  )
  await router.push({ query: { plan: id } })
}
</script>

<template>
  <FormDialog
    :title="t('plans.import.title')"
    :submit-label="t('plans.import.action')"
    :action="send"
    @close="$emit('close')"
  >
    <FileField :label="t('plans.import.file')" :hint="t('plans.import.fileHint')" @choose="file = $event" />
    <SwitchField v-model="replace" :label="t('plans.import.replace')" :hint="t('plans.import.replaceHint')" />
  </FormDialog>
</template>
