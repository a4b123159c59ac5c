<script setup lang="ts">
import { ref, useTemplateRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { DocumentInfo } from '@/api/types'
import LoadState from '@/design/LoadState.vue'
import PageStepper from '@/design/PageStepper.vue'
import PassageText from '@/design/PassageText.vue'
import { usePlace } from '@/design/place'
import SidePanel from '@/design/SidePanel.vue'

const PAGE_SIZE = 50

const props = defineProps<{ document: DocumentInfo }>()
defineEmits<{ close: [] }>()

const { t, n } = useI18n()
const place = usePlace()
const offset = ref(0)
const list = useTemplateRef('list')
const {
  data: page,
  error,
  reload,
} = useLoaded(() => {
  const params = { path: { id: props.document.id }, query: { limit: PAGE_SIZE, offset: offset.value } }
  return unwrap(api.GET('/api/admin/knowledge/documents/{id}/chunks', { params }))
}, [offset])

watch(page, () => list.value?.parentElement?.scrollTo(0, 0))
</script>

<template>
  <SidePanel
    :label="t('knowledge.chunks.label')"
    :title="document.name"
    :subtitle="t('knowledge.chunks.lead', page?.total ?? document.chunkCount)"
    @close="$emit('close')"
  >
    <LoadState v-if="!page || error" :error="error" @retry="reload" />
    <template v-else>
      <ol ref="list" class="plain-list stack">
        <li v-for="chunk in page.items" :key="chunk.id" class="card">
          <p class="place row muted small">
            <span class="grow">{{ place(chunk) }}</span>{{ n(chunk.position + 1) }}
          </p>
          <PassageText :text="chunk.text" />
        </li>
      </ol>
      <PageStepper v-model:offset="offset" :total="page.total" :size="PAGE_SIZE" />
    </template>
  </SidePanel>
</template>

<style scoped>
ol {
  gap: 12px;
}
li {
  padding: 14px 16px;
}
.place {
  margin-bottom: 6px;
  font-weight: 500;
}
</style>
