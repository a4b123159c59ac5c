<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { Settings } from '@/api/types'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'

import SettingsForms from './SettingsForms.vue'

const { t } = useI18n()
const { data: settings, error, reload } = useLoaded(() => unwrap(api.GET('/api/admin/settings')))
</script>

<template>
  <PageFrame :title="t('settings.title')" :lead="t('settings.lead')">
    <SettingsForms v-if="settings" :initial="settings as Settings" />
    <LoadState v-else :error="error" @retry="reload" />
  </PageFrame>
</template>
