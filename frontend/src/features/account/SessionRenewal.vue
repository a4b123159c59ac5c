<script setup lang="ts">
import { reactive, ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import { api, unwrap } from '@/api/client'
import type { Account } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'

import CredentialFields from './CredentialFields.vue'
import { onSessionMissed, startAfresh } from './session'

const { user } = defineProps<{ user: Account }>()

const { t } = useI18n()
const route = useRoute()
const router = useRouter()
const expired = ref(false)
const credentials = reactive({ username: user.username, password: '' })

// Signing in again over the page keeps whatever has been typed into it.
onSessionMissed(() => (expired.value = true))

async function renew() {
  if (!user.hasPassword) return startAfresh(router.resolve({ name: 'sign-in', query: { next: route.fullPath } }).href)
  const signedIn = await unwrap(api.POST('/api/auth/login', { body: credentials }))
  credentials.password = ''
  if (signedIn.user.id !== user.id) startAfresh()
}
</script>

<template>
  <FormDialog
    v-if="expired"
    :title="t('account.expired')"
    :submit-label="t('account.signIn')"
    :action="renew"
    @close="expired = false"
  >
    <CredentialFields
      v-if="user.hasPassword"
      v-model:username="credentials.username"
      v-model:password="credentials.password"
    />
  </FormDialog>
</template>
