<script setup lang="ts">
import { Inbox } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import { useSession } from '@/features/account/session'

import { useWaitingCount } from './waiting'

const { t, n } = useI18n()
const session = useSession()
const waiting = useWaitingCount()
</script>

<template>
  <RouterLink
    v-if="session.portal?.approver || waiting.count || $route.name === 'approvals'"
    class="nav-link"
    :to="{ name: 'approvals' }"
  >
    <Inbox /><span class="grow">{{ t('approvals.title') }}</span>
    <template v-if="waiting.count">
      <span class="count tag" aria-hidden="true">{{ n(waiting.count) }}</span>
      <span class="visually-hidden">{{ t('approvals.count', waiting.count) }}</span>
    </template>
  </RouterLink>
</template>

<style scoped>
.count {
  background: var(--accent);
  color: var(--page);
  font-weight: 600;
}
</style>
