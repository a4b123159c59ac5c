<script setup lang="ts">
import { Download } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import { appPath } from '@/basePath'

defineProps<{ documentId: string; name: string }>()

const { t } = useI18n()
</script>

<template>
  <a
    :href="appPath(`/api/documents/${documentId}/download`)"
    download
    :aria-label="t('viewer.download', { name })"
    :title="t('viewer.download', { name })"
    ><Download
  /></a>
</template>

<style scoped>
a {
  display: inline-grid;
  flex: none;
  place-items: center;
  width: 32px;
  height: 32px;
  border-radius: 8px;
  color: var(--muted);
  outline-offset: -2px;
}
a:hover {
  background: var(--hover);
  color: var(--text);
}
@media (pointer: coarse) {
  a {
    width: 40px;
    height: 40px;
  }
}
</style>
