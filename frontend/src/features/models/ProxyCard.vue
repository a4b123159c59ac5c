<script setup lang="ts">
import { NButton, NInput, useMessage } from 'naive-ui'
import { ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useSubmission } from '@/api/requests'
import FormCard from '@/design/FormCard.vue'
import FormField from '@/design/FormField.vue'

const props = defineProps<{ saved?: string | null }>()
const emit = defineEmits<{ changed: [] }>()

const { t } = useI18n()
const toast = useMessage()
const url = ref(props.saved ?? '')
watch(
  () => props.saved,
  (saved) => (url.value = saved ?? ''),
)

const { busy, problem, submit } = useSubmission(async () => {
  if (url.value.trim()) {
    url.value = (await unwrap(api.PUT('/api/admin/ai/proxy', { body: { url: url.value } }))).proxy ?? ''
  } else {
    await unwrap(api.DELETE('/api/admin/ai/proxy'))
  }
  emit('changed')
  toast.success(t('models.saved'))
})
</script>

<template>
  <FormCard :title="t('models.proxy.title')" :lead="t('models.proxy.lead')" :problem @submit="submit">
    <FormField v-slot="{ input }" :label="t('models.proxy.label')" :hint="t('models.proxy.hint')">
      <NInput v-model:value="url" placeholder="" :input-props="{ ...input, autocomplete: 'off' }" />
    </FormField>
    <template #footer>
      <NButton type="primary" attr-type="submit" :loading="busy">{{ t('common.save') }}</NButton>
    </template>
  </FormCard>
</template>
