<script setup lang="ts">
import { useI18n } from 'vue-i18n'

defineProps<{ skipped: { name: string; reason: string }[] }>()

const { t } = useI18n()
</script>

<template>
  <details v-if="skipped.length" :open="skipped.length <= 3">
    <summary class="warning">{{ t('tools.skipped', skipped.length) }}</summary>
    <ul class="plain-list" tabindex="0" :aria-label="t('tools.skipped', skipped.length)">
      <li v-for="({ name, reason }, index) in skipped" :key="index">
        {{ name }}
        <p class="muted small">{{ reason }}</p>
      </li>
    </ul>
  </details>
</template>

<style scoped>
summary {
  cursor: pointer;
}
ul {
  max-height: 240px;
  padding-inline-start: 14px;
  overflow-y: auto;
  overflow-wrap: anywhere;
}
li {
  padding-top: 8px;
}
</style>
