<script setup lang="ts">
import { ShieldAlert, ShieldCheck } from '@lucide/vue'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { SentenceCheck } from '@/api/types'

const props = defineProps<{ checks: SentenceCheck[] }>()

const { t } = useI18n()
const count = (wanted: SentenceCheck['verdict']) => props.checks.filter(({ verdict }) => verdict === wanted).length
const summary = computed(() => {
  const total = props.checks.length
  const supported = count('supported')
  return [
    t(supported === total ? 'portal.check.all' : 'portal.check.some', { supported, total }, supported || 2),
    count('general') && t('portal.check.general', count('general')),
  ]
    .filter(Boolean)
    .join(' · ')
})
</script>

<template>
  <p class="row" :class="count('unsupported') ? 'warning' : 'muted'">
    <ShieldCheck v-if="count('supported') === checks.length" class="sound" />
    <ShieldAlert v-else />
    {{ summary }}
  </p>
</template>

<style scoped>
.sound {
  color: var(--accent);
}
</style>
