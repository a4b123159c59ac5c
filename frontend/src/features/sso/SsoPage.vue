<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'

import SsoCard from './SsoCard.vue'

const { t } = useI18n()
const { data: setup, error, reload } = useLoaded(() => unwrap(api.GET('/api/admin/sso')))
</script>

<template>
  <PageFrame :title="t('sso.title')" :lead="t('sso.lead')">
    <SsoCard v-if="setup" :saved="setup.settings" @changed="reload" />
    <LoadState v-else :error @retry="reload" />
  </PageFrame>
</template>
