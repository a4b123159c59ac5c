<script setup lang="ts">
import { refAutoReset } from '@vueuse/core'
import copyToClipboard from 'copy-to-clipboard'
import { NButton } from 'naive-ui'
import { useI18n } from 'vue-i18n'

defineProps<{ text: string; label: string }>()

const { t } = useI18n()
const copied = refAutoReset(false, 2000)
</script>

<template>
  <div class="line row" role="group" :aria-label="label">
    <code>{{ text }}</code>
    <NButton size="small" @click="copied = copyToClipboard(text, { format: 'text/plain' })">{{
      t(copied ? 'portal.message.copied' : 'portal.message.copy')
    }}</NButton>
    <slot />
  </div>
</template>

<style scoped>
.line {
  flex-wrap: wrap;
  padding: 8px 8px 8px 12px;
  border-radius: 8px;
  background: var(--sidebar);
}
code {
  flex: 1 1 240px;
  font-family: var(--font-code);
  font-size: var(--text-xs);
  user-select: all;
}
</style>
