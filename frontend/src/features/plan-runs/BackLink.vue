<script setup lang="ts">
import { ArrowLeft } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

defineProps<{ list: 'plans' | 'history' }>()

const { t } = useI18n()
</script>

<template>
  <RouterLink class="back row" :to="{ name: 'runnable-plans', query: list === 'history' ? { show: list } : {} }"
    ><ArrowLeft />{{ t(`planRuns.${list}.title`) }}</RouterLink
  >
</template>

<style scoped>
.back {
  justify-self: start;
  margin-bottom: -12px;
  text-decoration: none;
}
</style>
