<script setup lang="ts">
import { LogIn, SlidersHorizontal, SquarePen } from '@lucide/vue'
import { useEventListener } from '@vueuse/core'
import { computed, watch } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import AppShell from '@/design/AppShell.vue'
import LoadState from '@/design/LoadState.vue'
import AccountMenu from '@/features/account/AccountMenu.vue'
import { onSessionMissed, useSession } from '@/features/account/session'
import { pagesFor } from '@/features/admin/pages'
import ApprovalsLink from '@/features/approvals/ApprovalsLink.vue'
import PlansLink from '@/features/plan-runs/PlansLink.vue'
import LanguagePicker from '@/language/LanguagePicker.vue'

import ChatView from './ChatView.vue'
import ConversationList from './ConversationList.vue'

defineProps<{ conversationId?: string }>()

const { t } = useI18n()
const route = useRoute()
const router = useRouter()
const session = useSession()
const isClosed = computed(() => !!session.portal && !session.user && !session.portal.guestAccess)
const portal = computed(() => (isClosed.value ? undefined : session.portal))
const firstAdminPage = computed(() => pagesFor(session.user?.role)[0])

// Documents may have been added, or the session ended, since the last look.
if (session.portal) void session.reload()
useEventListener(document, 'visibilitychange', () => document.hidden || session.reload())
onSessionMissed(session.reload)
watch(isClosed, (closed) => closed && router.replace({ name: 'sign-in', query: { next: route.fullPath } }), {
  immediate: true,
})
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
      <PlansLink v-if="portal" />
      <template v-if="session.user">
        <ApprovalsLink />
        <RouterLink v-if="firstAdminPage" class="nav-link" :to="{ name: firstAdminPage.name }"
          ><SlidersHorizontal />{{ t('admin.title') }}</RouterLink
        >
        <AccountMenu :user="session.user" />
      </template>
      <template v-else-if="portal || session.error">
        <LanguagePicker />
        <RouterLink class="nav-link" :to="{ name: 'sign-in' }"><LogIn />{{ t('account.signIn') }}</RouterLink>
      </template>
    </template>

    <slot v-if="portal"><ChatView :portal="portal" :conversation-id="conversationId" /></slot>
    <LoadState v-else class="waiting" :error="session.error" @retry="session.reload" />
  </AppShell>
</template>

<style scoped>
.waiting {
  max-width: 480px;
  margin: 25dvh auto 0;
}
</style>
