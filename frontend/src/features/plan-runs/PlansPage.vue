<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute } from 'vue-router'

import PageFrame from '@/design/PageFrame.vue'

import PlanChoice from './PlanChoice.vue'
import RunHistory from './RunHistory.vue'

const { t } = useI18n()
const route = useRoute()
const showsHistory = computed(() => route.query.show === 'history')
</script>

<template>
  <PageFrame :title="t('planRuns.title')" :lead="t('planRuns.lead')">
    <nav class="tabs" :aria-label="t('planRuns.title')">
      <button :aria-current="!showsHistory" @click="$router.push({ query: {} })">
        {{ t('planRuns.plans.title') }}
      </button>
      <button :aria-current="showsHistory" @click="$router.push({ query: { show: 'history' } })">
        {{ t('planRuns.history.title') }}
      </button>
    </nav>
    <RunHistory v-if="showsHistory" />
    <PlanChoice v-else />
  </PageFrame>
</template>
