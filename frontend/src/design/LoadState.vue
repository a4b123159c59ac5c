<script setup lang="ts">
import { CloudAlert } from '@lucide/vue'
import { NButton, NSkeleton } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import { useErrorText } from '@/api/requests'

import EmptyState from './EmptyState.vue'

defineProps<{ error?: unknown }>()
defineEmits<{ retry: [] }>()

const { t } = useI18n()
const errorText = useErrorText()
</script>

<template>
  <EmptyState v-if="error" role="alert" :icon="CloudAlert" :title="t('common.loadFailed')" :text="errorText(error)">
    <NButton @click="$emit('retry')">{{ t('common.retry') }}</NButton>
  </EmptyState>
  <div v-else class="loading stack" role="status" :aria-label="t('common.loading')">
    <NSkeleton v-for="width in ['55%', '90%', '75%']" :key="width" :width="width" height="14px" round />
  </div>
</template>

<style scoped>
.loading {
  padding: 16px 10px;
}
</style>
