<script setup lang="ts">
import { refAutoReset } from '@vueuse/core'
import copyToClipboard from 'copy-to-clipboard'
import { NButton } from 'naive-ui'
import { onMounted, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

defineProps<{ secret: string }>()
defineEmits<{ close: [] }>()

const { t } = useI18n()
const card = useTemplateRef('card')
const copied = refAutoReset(false, 2000)

onMounted(() => card.value?.scrollIntoView({ block: 'nearest' }))
</script>

<template>
  <div ref="card" class="issued card stack" role="alert">
    <h3>{{ t('keys.shownOnce') }}</h3>
    <div class="row">
      <code>{{ secret }}</code>
      <NButton type="primary" @click="copied = copyToClipboard(secret, { format: 'text/plain' })">{{
        t(copied ? 'portal.message.copied' : 'portal.message.copy')
      }}</NButton>
      <NButton @click="$emit('close')">{{ t('keys.done') }}</NButton>
    </div>
  </div>
</template>

<style scoped>
.issued {
  gap: 10px;
  padding: 16px;
  border-color: var(--accent);
}
.row {
  flex-wrap: wrap;
}
code {
  flex: 1 1 280px;
  padding: 8px 12px;
  border-radius: 8px;
  background: var(--hover);
  font-family: var(--font-code);
  overflow-wrap: anywhere;
  user-select: all;
}
</style>
