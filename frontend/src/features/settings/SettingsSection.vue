<script setup lang="ts">
import { NButton, useMessage } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import { useSubmission } from '@/api/requests'
import FormCard from '@/design/FormCard.vue'

const props = defineProps<{
  name: string
  changed: boolean
  save: () => Promise<void>
  restore?: () => Promise<void>
}>()

const { t } = useI18n()
const toast = useMessage()
const saving = useSubmission(() => confirmed(props.save))
const restoring = useSubmission(() => confirmed(props.restore!))

async function confirmed(action: () => Promise<void>) {
  saving.problem.value = restoring.problem.value = ''
  await action()
  toast.success(t('settings.saved'))
}
</script>

<template>
  <FormCard
    :title="t(`settings.${name}.title`)"
    :lead="t(`settings.${name}.lead`)"
    :problem="saving.problem.value || restoring.problem.value"
    @submit="saving.submit"
  >
    <slot />
    <template #footer>
      <span class="grow muted small" role="status">{{ changed ? t('settings.unsaved') : '' }}</span>
      <NButton v-if="restore" quaternary :loading="restoring.busy.value" @click="restoring.submit">{{
        t('settings.restore')
      }}</NButton>
      <NButton :type="changed ? 'primary' : 'default'" attr-type="submit" :loading="saving.busy.value">{{
        t('common.save')
      }}</NButton>
    </template>
  </FormCard>
</template>
