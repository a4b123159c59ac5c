<script setup lang="ts">
import { LogOut } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useAttempt } from '@/api/requests'

const { t } = useI18n()
const attempt = useAttempt()

async function signOut() {
  // A fresh page holds nothing that was loaded for this user.
  if (await attempt(() => unwrap(api.POST('/api/auth/logout')))) location.assign('/')
}
</script>

<template>
  <button class="nav-link" @click="signOut"><LogOut />{{ t('account.signOut') }}</button>
</template>
