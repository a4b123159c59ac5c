<script setup lang="ts">
import { NInput } from 'naive-ui'
import { reactive } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { Collection } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import FormField from '@/design/FormField.vue'
import { asSaved } from '@/features/people/audience'
import AudienceChoice from '@/features/people/AudienceChoice.vue'

/** Without `collection`, the dialog creates one. */
const { collection } = defineProps<{ collection?: Collection }>()
const emit = defineEmits<{ saved: [collection: Collection] }>()

const { t } = useI18n()
const form = reactive({
  name: collection?.name ?? '',
  visibility: collection?.visibility ?? 'private',
  groups: collection?.groups ?? [],
})

async function save() {
  const body = { name: form.name, ...asSaved(form) }
  const request = collection
    ? api.PATCH('/api/admin/knowledge/collections/{id}', {
        params: { path: { id: collection.id } },
        body,
      })
    : api.POST('/api/admin/knowledge/collections', { body })
  emit('saved', await unwrap(request))
}
</script>

<template>
  <FormDialog
    :title="t(collection ? 'knowledge.collection.edit' : 'knowledge.collection.new')"
    :submit-label="t(collection ? 'common.save' : 'knowledge.collection.create')"
    :action="save"
  >
    <FormField v-slot="{ input }" :label="t('knowledge.collection.name')">
      <NInput v-model:value="form.name" placeholder="" :input-props="{ ...input, required: true }" />
    </FormField>
    <AudienceChoice
      v-model:visibility="form.visibility"
      v-model:groups="form.groups"
      :label="t('knowledge.visibility.label')"
      :groups-hint="t('knowledge.visibility.groupsHint')"
    />
  </FormDialog>
</template>
