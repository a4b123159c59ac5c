<script setup lang="ts">
import { useI18n } from 'vue-i18n'
import { useRoute } from 'vue-router'

import PageFrame from '@/design/PageFrame.vue'

import InputList from './InputList.vue'

const { t } = useI18n()
const route = useRoute()
const tab = () => (route.query.show === 'decided' ? 'decided' : 'pending')
</script>

<template>
  <PageFrame :title="t('approvals.title')" :lead="t('approvals.lead')">
    <nav class="tabs" :aria-label="t('approvals.title')">
      <button :aria-current="tab() === 'pending'" @click="$router.push({ query: {} })">
        {{ t('approvals.lists.pending.title') }}
      </button>
      <button :aria-current="tab() === 'decided'" @click="$router.push({ query: { show: 'decided' } })">
        {{ t('approvals.lists.decided.title') }}
      </button>
    </nav>
    <InputList :key="tab()" :state="tab()" />
  </PageFrame>
</template>
