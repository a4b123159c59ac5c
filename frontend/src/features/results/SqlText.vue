<script setup lang="ts">
import { Check, Copy } from '@lucide/vue'
import { refAutoReset } from '@vueuse/core'
import copyToClipboard from 'copy-to-clipboard'
import { useI18n } from 'vue-i18n'

import IconButton from '@/design/IconButton.vue'

defineProps<{ sql: string }>()

const { t } = useI18n()
const copied = refAutoReset(false, 2000)
</script>

<template>
  <div class="sql">
    <code class="grow verbatim small" dir="ltr">{{ sql }}</code>
    <IconButton
      :icon="copied ? Check : Copy"
      :label="t(copied ? 'results.copied' : 'results.copySql')"
      @click="copied = copyToClipboard(sql, { format: 'text/plain' })"
    />
  </div>
</template>

<style scoped>
.sql {
  display: flex;
  gap: 8px;
  padding: 6px 8px 6px 16px;
  background: var(--sidebar);
}
code {
  padding-block: 7px;
  font-family: var(--font-code);
}
</style>
