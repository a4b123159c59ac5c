<script setup lang="ts">
import { NInput, NInputNumber } from 'naive-ui'
import { computed, reactive } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { SyncState } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import FormField from '@/design/FormField.vue'

const { id, state } = defineProps<{ id: string; state: SyncState }>()
const emit = defineEmits<{ saved: [] }>()

const { t } = useI18n()
const body = reactive({
  location: state.source?.location ?? '',
  intervalMinutes: state.source?.intervalMinutes ?? 60,
  accessKeyId: state.source?.accessKeyId ?? '',
  secretAccessKey: '',
})
const hint = computed(() => {
  if (body.location.includes('://')) return t('knowledge.sync.s3Hint')
  return t(state.roots.length ? 'knowledge.sync.roots' : 'knowledge.sync.noRoots', { roots: state.roots.join(', ') })
})

async function save() {
  await unwrap(api.PUT('/api/admin/knowledge/collections/{id}/sync', { params: { path: { id } }, body }))
  emit('saved')
}
</script>

<template>
  <FormDialog :title="t('knowledge.sync.follow')" :submit-label="t('knowledge.sync.save')" :action="save">
    <FormField v-slot="{ input }" :label="t('knowledge.sync.location')" :hint="hint">
      <NInput v-model:value="body.location" placeholder="" :input-props="{ ...input, required: true }" />
    </FormField>
    <template v-if="body.location.includes('://')">
      <FormField v-slot="{ input }" :label="t('knowledge.sync.key')">
        <NInput v-model:value="body.accessKeyId" placeholder="" :input-props="{ ...input, autocomplete: 'off' }" />
      </FormField>
      <FormField v-slot="{ input }" :label="t('knowledge.sync.secret')">
        <NInput
          v-model:value="body.secretAccessKey"
          type="password"
          :placeholder="state.source?.accessKeyId === body.accessKeyId ? t('knowledge.sync.secretKept') : ''"
          :input-props="{ ...input, autocomplete: 'new-password' }"
        />
      </FormField>
    </template>
    <FormField v-slot="{ input }" :label="t('knowledge.sync.interval')">
      <NInputNumber
        v-model:value="body.intervalMinutes"
        placeholder=""
        :min="1"
        :max="10080"
        :precision="0"
        :show-button="false"
        :input-props="{ ...input, required: true }"
      />
    </FormField>
  </FormDialog>
</template>
