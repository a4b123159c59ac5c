<script setup lang="ts">
import { ShieldBan } from '@lucide/vue'
import { NButton } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import { useSubmission } from '@/api/requests'

import { useToolbox } from './toolbox'

/** `retry` repeats what was refused. */
const props = defineProps<{ host: string; retry?: () => unknown }>()

const { t } = useI18n()
const toolbox = useToolbox()
const { busy, problem, submit } = useSubmission(async () => {
  await toolbox.allow([props.host])
  await props.retry?.()
  await toolbox.reload()
})
</script>

<template>
  <div class="refused row" role="alert">
    <ShieldBan class="warning" />
    <span class="grow">{{ problem || t('tools.hosts.refused', { host }) }}</span>
    <NButton size="small" :loading="busy" @click="submit">{{ t('tools.hosts.allow') }}</NButton>
  </div>
</template>

<style scoped>
.refused {
  position: relative;
  flex-wrap: wrap;
  padding: 10px 12px;
  border-radius: 8px;
  background: color-mix(in srgb, var(--warning) 10%, var(--page));
  overflow-wrap: anywhere;
}
.grow {
  flex-basis: 180px;
}
</style>
