<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import LinkBack from '@/design/BackLink.vue'

defineProps<{ list: 'plans' | 'history' }>()

const { t } = useI18n()
</script>

<template>
  <LinkBack :to="{ name: 'runnable-plans', query: list === 'history' ? { show: list } : {} }">{{
    t(`planRuns.${list}.title`)
  }}</LinkBack>
</template>
