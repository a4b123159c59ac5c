<script setup lang="ts">
import { NButton } from 'naive-ui'
import { onMounted, reactive, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useSubmission } from '@/api/requests'
import AppLogo from '@/design/AppLogo.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import { usePageTitle } from '@/design/title'
import SsoButton from '@/features/sso/SsoButton.vue'
import LanguagePicker from '@/language/LanguagePicker.vue'

import CredentialFields from './CredentialFields.vue'
import { startAfresh, useSession } from './session'

const { t } = useI18n()
const route = useRoute()
const router = useRouter()
const session = useSession()
const form = useTemplateRef('form')
const credentials = reactive({ username: '', password: '' })

usePageTitle(() => t('account.signIn'))
onMounted(() => form.value?.querySelector('input')?.focus())

const { busy, problem, submit } = useSubmission(async () => {
  const { user } = await unwrap(api.POST('/api/auth/login', { body: credentials }))
  const wanted = typeof route.query.next === 'string' ? router.resolve(route.query.next) : undefined
  // Only the app's own pages have a name, so a link cannot send people on to another site.
  startAfresh((wanted?.name ? wanted : router.resolve({ name: user.role === 'admin' ? 'admin' : 'portal' })).href)
})
</script>

<template>
  <main>
    <AppLogo />
    <form ref="form" class="card stack" @submit.prevent="submit">
      <h1>{{ t('account.signIn') }}</h1>
      <CredentialFields v-model:username="credentials.username" v-model:password="credentials.password" />
      <ProblemNote :text="problem" />
      <NButton type="primary" size="large" attr-type="submit" :loading="busy">{{ t('account.signIn') }}</NButton>
      <SsoButton />
      <p class="muted small">{{ t('account.firstTime') }}</p>
    </form>
    <RouterLink v-if="session.portal?.guestAccess" :to="{ name: 'portal' }">{{ t('account.asGuest') }}</RouterLink>
    <div><LanguagePicker /></div>
  </main>
</template>

<style scoped>
main {
  display: grid;
  place-content: center;
  justify-items: center;
  gap: 24px;
  min-height: 100dvh;
  padding: 16px;
  background: var(--sidebar);
}
form {
  width: min(400px, 100vw - 32px);
  padding: 32px;
  box-shadow: var(--shadow);
}
h1 {
  margin-bottom: 4px;
}
</style>
