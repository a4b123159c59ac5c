<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import { useSite } from './site'
import SiteMark from './SiteMark.vue'

const { t } = useI18n()
const site = useSite()
</script>

<template>
  <RouterLink class="logo row" :to="{ name: 'portal' }">
    <SiteMark :height="26" />
    <span class="name" dir="auto">{{ site.name ?? t('common.product') }}</span>
  </RouterLink>
</template>

<style scoped>
.logo {
  min-width: 0;
  color: inherit;
  font-size: var(--text-md);
  font-weight: 600;
  letter-spacing: -0.02em;
  text-decoration: none;
}
.name {
  min-width: 0;
  line-height: 1.2;
  overflow-wrap: anywhere;
}
</style>
