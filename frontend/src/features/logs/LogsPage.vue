<script setup lang="ts">
import { useI18n } from 'vue-i18n'
import { useRoute } from 'vue-router'

import PageFrame from '@/design/PageFrame.vue'

import AuditLog from './AuditLog.vue'
import SystemLog from './SystemLog.vue'

const { t } = useI18n()
const route = useRoute()
</script>

<template>
  <PageFrame :title="t('logs.title')" :lead="t('logs.lead')">
    <template #actions>
      <RouterLink :to="{ name: 'settings', hash: '#retention' }">{{ t('logs.retention') }}</RouterLink>
    </template>
    <nav class="tabs" :aria-label="t('logs.title')">
      <button :aria-current="route.query.log !== 'system'" @click="$router.push({ query: {} })">
        {{ t('logs.audit.title') }}
      </button>
      <button :aria-current="route.query.log === 'system'" @click="$router.push({ query: { log: 'system' } })">
        {{ t('logs.system.title') }}
      </button>
    </nav>
    <SystemLog v-if="route.query.log === 'system'" />
    <AuditLog v-else />
  </PageFrame>
</template>
