<script setup lang="ts">
import type { Middleware } from 'openapi-fetch'
import { onUnmounted, reactive, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import FormDialog from '@/design/FormDialog.vue'

import CredentialFields from './CredentialFields.vue'

const props = defineProps<{ username: string }>()

const { t } = useI18n()
const expired = ref(false)
const credentials = reactive({ username: props.username, password: '' })

// Signing in again over the page keeps whatever has been typed into it.
const watcher: Middleware = {
  onResponse({ response, schemaPath }) {
    if (response.status === 401 && schemaPath.startsWith('/api/admin/')) expired.value = true
  },
}
api.use(watcher)
onUnmounted(() => api.eject(watcher))

async function renew() {
  await unwrap(api.POST('/api/auth/login', { body: credentials }))
  credentials.password = ''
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
    <CredentialFields v-model:username="credentials.username" v-model:password="credentials.password" />
  </FormDialog>
</template>
