<script setup lang="ts">
import { useI18n } from 'vue-i18n'

const { t } = useI18n()
</script>

<template>
  <RouterLink class="logo row" :to="{ name: 'portal' }">
    <img src="/favicon.svg" alt="" width="26" height="26" />
    {{ t('common.product') }}
  </RouterLink>
</template>

<style scoped>
.logo {
  color: inherit;
  font-size: var(--text-md);
  font-weight: 600;
  letter-spacing: -0.02em;
  text-decoration: none;
}
</style>
