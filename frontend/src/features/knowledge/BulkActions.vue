<script setup lang="ts">
import { NButton, NSelect, useMessage } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useAttempt } from '@/api/requests'
import type { Collection } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import FormDialog from '@/design/FormDialog.vue'
import { useAudienceText } from '@/features/people/audience'

import NarrowDialog from './NarrowDialog.vue'

const props = defineProps<{ ids: string[]; destinations: Collection[] }>()
const emit = defineEmits<{ done: [] }>()

const { t } = useI18n()
const toast = useMessage()
const attempt = useAttempt()
const confirmDelete = useConfirmedDelete()
const audienceText = useAudienceText()
const narrowing = ref(false)
const destination = ref<Collection>()

function report(action: string, { count }: { count: number }) {
  toast.info(t(`knowledge.bulk.${action}`, count))
  emit('done')
}

async function retry() {
  report('retried', await unwrap(api.POST('/api/admin/knowledge/documents/retry', { body: { ids: props.ids } })))
}

async function move() {
  const body = { ids: props.ids, collection: destination.value!.name }
  report('moved', await unwrap(api.POST('/api/admin/knowledge/documents/move', { body })))
}

function remove() {
  const body = { ids: props.ids }
  confirmDelete(t('knowledge.bulk.deleteTitle', body.ids.length), t('knowledge.bulk.deleteText'), async () =>
    report('deleted', await unwrap(api.POST('/api/admin/knowledge/documents/delete', { body }))),
  )
}
</script>

<template>
  <div class="bulk-actions row">
    <NButton size="small" @click="attempt(retry)">{{ t('knowledge.bulk.retry') }}</NButton>
    <NButton v-if="destinations.length" size="small" @click="destination = destinations[0]">{{
      t('knowledge.bulk.move')
    }}</NButton>
    <NButton size="small" @click="narrowing = true">{{ t('knowledge.narrow.action') }}</NButton>
    <NButton size="small" type="error" secondary @click="remove">{{ t('knowledge.bulk.delete') }}</NButton>
    <NarrowDialog
      v-if="narrowing"
      :title="t('knowledge.narrow.many', ids.length)"
      :ids
      :groups="[]"
      @saved="emit('done')"
      @close="narrowing = false"
    />
    <FormDialog
      v-if="destination"
      :title="t('knowledge.bulk.moveTitle', ids.length)"
      :submit-label="t('knowledge.bulk.move')"
      :action="move"
      @close="destination = undefined"
    >
      <NSelect
        :value="destination.id"
        role="group"
        :aria-label="t('knowledge.bulk.destination')"
        :options="destinations.map(({ id, name }) => ({ value: id, label: name }))"
        @update:value="(chosen: string) => (destination = destinations.find(({ id }) => id === chosen))"
      />
      <p class="muted">{{ audienceText(destination) }}</p>
    </FormDialog>
  </div>
</template>

<style scoped>
.bulk-actions {
  flex-wrap: wrap;
}
</style>
