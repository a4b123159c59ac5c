<script setup lang="ts">
import { LogIn, SlidersHorizontal, SquarePen } from '@lucide/vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import AppShell from '@/design/AppShell.vue'
import LoadState from '@/design/LoadState.vue'
import SignOutButton from '@/features/account/SignOutButton.vue'

import ChatView from './ChatView.vue'
import ConversationList from './ConversationList.vue'

defineProps<{ conversationId?: string }>()

const { t } = useI18n()
// This reply sets a guest's cookie, so everything that needs the cookie waits for it.
const { data: portal, error, reload } = useLoaded(() => unwrap(api.GET('/api/portal')))
</script>

<template>
  <AppShell>
    <template #navigation>
      <RouterLink class="nav-link primary" :to="{ name: 'portal' }"
        ><SquarePen />{{ t('portal.newConversation') }}</RouterLink
      >
      <ConversationList v-if="portal" />
    </template>
    <template #footer>
      <template v-if="portal?.user">
        <RouterLink v-if="portal.user.role === 'admin'" class="nav-link" :to="{ name: 'admin' }"
          ><SlidersHorizontal />{{ t('admin.title') }}</RouterLink
        >
        <SignOutButton />
      </template>
      <RouterLink v-else class="nav-link" :to="{ name: 'sign-in' }"><LogIn />{{ t('account.signIn') }}</RouterLink>
    </template>

    <ChatView v-if="portal" :portal="portal" :conversation-id="conversationId" />
    <LoadState v-else class="waiting" :error="error" @retry="reload" />
  </AppShell>
</template>

<style scoped>
.waiting {
  max-width: 480px;
  margin: 25dvh auto 0;
}
</style>
