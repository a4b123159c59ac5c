<script setup lang="ts">
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { Group } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import TextField from '@/design/TextField.vue'

/** Without `group`, the dialog creates one. */
const { group } = defineProps<{ group?: Group }>()
const emit = defineEmits<{ saved: [] }>()

const { t } = useI18n()
const name = ref(group?.name ?? '')

async function save() {
  const body = { name: name.value }
  await unwrap(
    group
      ? api.PATCH('/api/admin/groups/{id}', { params: { path: { id: group.id } }, body })
      : api.POST('/api/admin/groups', { body }),
  )
  emit('saved')
}
</script>

<template>
  <FormDialog
    :title="group ? t('groups.rename', { name: group.name }) : t('groups.new')"
    :submit-label="t(group ? 'common.save' : 'groups.create')"
    :action="save"
  >
    <TextField v-model="name" :label="t('groups.name')" />
  </FormDialog>
</template>
