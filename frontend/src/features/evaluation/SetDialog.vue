<script setup lang="ts">
import { reactive } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import FormDialog from '@/design/FormDialog.vue'
import TextField from '@/design/TextField.vue'

import type { QuestionSet } from './shapes'

const { set } = defineProps<{ set?: QuestionSet }>()
const emit = defineEmits<{ saved: [set: QuestionSet]; close: [] }>()

const { t } = useI18n()
const body = reactive({ name: set?.name ?? '', description: set?.description ?? '' })

async function save() {
  const request = set
    ? api.PUT('/api/admin/evaluation/sets/{id}', { params: { path: { id: set.id } }, body })
    : api.POST('/api/admin/evaluation/sets', { body })
  emit('saved', await unwrap(request))
}
</script>

<template>
  <FormDialog
    :title="t(set ? 'evaluation.set.change' : 'evaluation.set.add')"
    :submit-label="t('common.save')"
    :action="save"
    @close="emit('close')"
  >
    <TextField v-model="body.name" :label="t('evaluation.set.name')" />
    <TextField v-model="body.description" optional type="textarea" :label="t('evaluation.set.description')" />
  </FormDialog>
</template>
