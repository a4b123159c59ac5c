<script setup lang="ts">
import { MessageCircle } from '@lucide/vue'
import { computed, watchEffect } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import AppShell from '@/design/AppShell.vue'
import LoadState from '@/design/LoadState.vue'
import AccountMenu from '@/features/account/AccountMenu.vue'
import { useSession } from '@/features/account/session'
import SessionRenewal from '@/features/account/SessionRenewal.vue'
import ApprovalsLink from '@/features/approvals/ApprovalsLink.vue'
import PlansLink from '@/features/plan-runs/PlansLink.vue'

import { pagesFor } from './pages'

const { t } = useI18n()
const route = useRoute()
const router = useRouter()
const session = useSession()
const pages = computed(() => pagesFor(session.user?.role))
const mayOpen = computed(
  () => route.name === 'profile' || route.name === 'approvals' || pages.value.some(({ name }) => name === route.name),
)

// After rendering, when a layout that the router has left is gone.
watchEffect(
  () => {
    if (!session.portal) return
    if (!session.user) void router.replace({ name: 'sign-in', query: { next: route.fullPath } })
    else if (!mayOpen.value) void router.replace({ name: pages.value[0]?.name ?? 'portal' })
  },
  { flush: 'post' },
)
</script>

<template>
  <AppShell v-if="session.user && mayOpen">
    <template #navigation>
      <RouterLink class="nav-link primary" :to="{ name: 'portal' }"
        ><MessageCircle />{{ t('common.toPortal') }}</RouterLink
      >
      <h2 v-if="pages.length" class="nav-heading eyebrow">{{ t('admin.title') }}</h2>
      <RouterLink v-for="{ name, icon } in pages" :key="name" class="nav-link" :to="{ name }">
        <component :is="icon" />{{ t(`${name}.title`) }}
      </RouterLink>
    </template>
    <template #footer><PlansLink /><ApprovalsLink /><AccountMenu :user="session.user" /></template>

    <RouterView />
    <SessionRenewal :user="session.user" />
  </AppShell>
  <LoadState v-else class="waiting" :error="session.error" @retry="session.reload" />
</template>

<style scoped>
.waiting {
  max-width: 480px;
  margin: 25dvh auto 0;
}
</style>
