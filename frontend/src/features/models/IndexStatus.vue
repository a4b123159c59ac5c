<script setup lang="ts">
import { NButton, NProgress } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useAttempt } from '@/api/requests'
import type { IndexState } from '@/api/types'
import ProblemNote from '@/design/ProblemNote.vue'

defineProps<{ index: IndexState; chosen: string }>()
const emit = defineEmits<{ changed: [] }>()

const { t, n } = useI18n()
const attempt = useAttempt()

async function cancel() {
  await attempt(() => unwrap(api.DELETE('/api/admin/ai/embedding/rebuild')))
  emit('changed')
}
</script>

<template>
  <div class="status stack">
    <div>
      <p class="eyebrow">{{ t('models.index.inUse') }}</p>
      <h3>{{ index.model }}</h3>
      <p class="muted small">
        {{
          index.chunks && index.dimensions
            ? t('models.index.size', { chunks: n(index.chunks), dimensions: n(index.dimensions) })
            : t('models.index.empty')
        }}
      </p>
    </div>
    <template v-if="index.rebuild">
      <div class="row">
        <span class="grow">{{
          t('models.index.rebuilding', { model: chosen, done: n(index.rebuild.done), total: n(index.rebuild.total) })
        }}</span>
        <NButton size="small" @click="cancel">{{ t('models.index.cancel') }}</NButton>
      </div>
      <NProgress :percentage="(100 * index.rebuild.done) / (index.rebuild.total || 1)" :show-indicator="false" />
      <ProblemNote v-if="index.rebuild.error" :text="t('models.index.waiting', { reason: index.rebuild.error })" />
    </template>
  </div>
</template>

<style scoped>
.status {
  gap: 10px;
  padding: 14px 16px;
  border: 1px solid var(--line);
  border-radius: 8px;
  background: var(--page);
}
</style>
