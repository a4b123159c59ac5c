<script setup lang="ts">
import { Download } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import { appPath } from '@/basePath'
import IconButton from '@/design/IconButton.vue'

defineProps<{ documentId: string; name: string }>()

const { t } = useI18n()
</script>

<template>
  <IconButton
    :icon="Download"
    :label="t('viewer.download', { name })"
    :download="appPath(`/api/documents/${documentId}/download`)"
  />
</template>
