<script setup lang="ts">
import { NButton, useMessage } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import { useSubmission } from '@/api/requests'
import ProblemNote from '@/design/ProblemNote.vue'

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
  <form class="card" :aria-label="t(`settings.${name}.title`)" @submit.prevent="saving.submit">
    <div class="fields stack">
      <header>
        <h2>{{ t(`settings.${name}.title`) }}</h2>
        <p class="muted">{{ t(`settings.${name}.lead`) }}</p>
      </header>
      <slot />
      <ProblemNote :text="saving.problem.value || restoring.problem.value" />
    </div>
    <footer class="row">
      <span class="grow muted small" role="status">{{ changed ? t('settings.unsaved') : '' }}</span>
      <NButton v-if="restore" quaternary :loading="restoring.busy.value" @click="restoring.submit">{{
        t('settings.restore')
      }}</NButton>
      <NButton :type="changed ? 'primary' : 'default'" attr-type="submit" :loading="saving.busy.value">{{
        t('common.save')
      }}</NButton>
    </footer>
  </form>
</template>

<style scoped>
.fields {
  gap: 20px;
  padding: clamp(16px, 3vw, 24px);
}
h2 {
  margin-bottom: 4px;
}
footer {
  padding: 12px clamp(16px, 3vw, 24px);
  border-top: 1px solid var(--line);
}
</style>
