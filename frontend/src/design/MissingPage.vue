<script setup lang="ts">
import { Compass } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import EmptyState from './EmptyState.vue'
import { usePageTitle } from './title'

const { t } = useI18n()
usePageTitle(() => t('common.missingPage'))
</script>

<template>
  <main>
    <EmptyState :icon="Compass" :title="t('common.missingPage')">
      <RouterLink :to="{ name: 'portal' }">{{ t('common.toPortal') }}</RouterLink>
    </EmptyState>
  </main>
</template>

<style scoped>
main {
  display: grid;
  min-height: 100dvh;
}
</style>
