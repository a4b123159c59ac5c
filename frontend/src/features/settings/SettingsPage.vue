<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { Settings } from '@/api/types'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'

import SettingsForms from './SettingsForms.vue'

const { t } = useI18n()
const { data, error, reload } = useLoaded(() =>
  Promise.all([unwrap(api.GET('/api/admin/settings')), unwrap(api.GET('/api/admin/settings/fields'))]),
)
</script>

<template>
  <PageFrame :title="t('settings.title')" :lead="t('settings.lead')">
    <SettingsForms v-if="data" :initial="data[0] as Settings" :described="data[1].items" />
    <LoadState v-else :error="error" @retry="reload" />
  </PageFrame>
</template>
