<script setup lang="ts">
import { KeyRound, MessageCircle } from '@lucide/vue'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import AppShell from '@/design/AppShell.vue'
import LoadState from '@/design/LoadState.vue'
import PasswordDialog from '@/features/account/PasswordDialog.vue'
import SessionRenewal from '@/features/account/SessionRenewal.vue'
import SignOutButton from '@/features/account/SignOutButton.vue'

import { adminPages } from './pages'

const { t } = useI18n()
const route = useRoute()
const router = useRouter()
const changingPassword = ref(false)

const {
  data: user,
  error,
  reload,
} = useLoaded(async () => {
  const { user } = await unwrap(api.GET('/api/portal'))
  if (!user) await router.replace({ name: 'sign-in', query: { next: String(route.name) } })
  return user
})
</script>

<template>
  <AppShell v-if="user">
    <template #navigation>
      <RouterLink class="nav-link primary" :to="{ name: 'portal' }"
        ><MessageCircle />{{ t('common.toPortal') }}</RouterLink
      >
      <h2 class="nav-heading eyebrow">{{ t('admin.title') }}</h2>
      <RouterLink v-for="{ name, icon } in adminPages" :key="name" class="nav-link" :to="{ name }">
        <component :is="icon" />{{ t(`${name}.title`) }}
      </RouterLink>
    </template>
    <template #footer>
      <button class="nav-link" @click="changingPassword = true"><KeyRound />{{ t('account.changePassword') }}</button>
      <SignOutButton />
    </template>

    <RouterView />
    <PasswordDialog v-if="changingPassword" @close="changingPassword = false" />
    <SessionRenewal :username="user.username" />
  </AppShell>
  <LoadState v-else class="waiting" :error="error" @retry="reload" />
</template>

<style scoped>
.waiting {
  max-width: 480px;
  margin: 25dvh auto 0;
}
</style>
