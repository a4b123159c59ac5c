<script setup lang="ts">
import { Database } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useSubmission } from '@/api/requests'
import type { DocumentInfo } from '@/api/types'
import ProblemNote from '@/design/ProblemNote.vue'

const SPREADSHEET = /\.(csv|tsv|xlsx|xlsm|xls|ods)$/i

const props = defineProps<{ document: DocumentInfo }>()

const { t } = useI18n()
const router = useRouter()
const { busy, problem, submit } = useSubmission(async () => {
  const body = { documentId: props.document.id }
  const { id } = await unwrap(api.POST('/api/admin/data-sources/from-document', { body }))
  await router.push({ name: 'data', query: { source: id } })
})
</script>

<template>
  <div v-if="document.searchable && SPREADSHEET.test(document.name)">
    <NButton text size="small" type="primary" :loading="busy" :title="t('data.spreadsheet.makeHint')" @click="submit">
      <template #icon><Database /></template>{{ t('data.spreadsheet.make') }}
    </NButton>
    <ProblemNote :text="problem" />
  </div>
</template>
