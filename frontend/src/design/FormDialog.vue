<script setup lang="ts">
import { NButton, NModal } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import { useSubmission } from '@/api/requests'

import ProblemNote from './ProblemNote.vue'

const props = defineProps<{ title: string; submitLabel: string; action: () => Promise<unknown>; wide?: boolean }>()
const emit = defineEmits<{ close: [] }>()

const { t } = useI18n()
const { busy, problem, submit } = useSubmission(async () => {
  await props.action()
  emit('close')
})
defineExpose({ submit })
</script>

<template>
  <!-- The modal's focus trap lets the focus only into a div, so the form cannot be the dialog itself. -->
  <NModal show @update:show="emit('close')">
    <div class="dialog card" :class="{ wide }" role="dialog" aria-modal="true" :aria-label="title">
      <form class="stack" @submit.prevent="submit">
        <h2>{{ title }}</h2>
        <slot />
        <ProblemNote :text="problem" />
        <div class="actions row">
          <NButton @click="emit('close')">{{ t('common.cancel') }}</NButton>
          <NButton type="primary" attr-type="submit" :loading="busy">{{ submitLabel }}</NButton>
        </div>
      </form>
    </div>
  </NModal>
</template>

<style scoped>
.dialog {
  width: min(440px, 100vw - 32px);
  padding: 24px;
}
.wide {
  width: min(620px, 100vw - 32px);
}
h2 {
  font-size: var(--text-lg);
}
.actions {
  justify-content: end;
  margin-top: 8px;
}
</style>
