<script setup lang="ts">
import { ChevronsUpDown, LogOut, UserRound } from '@lucide/vue'
import { onClickOutside } from '@vueuse/core'
import { ref, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { useAttempt } from '@/api/requests'
import type { Account } from '@/api/types'

import { startAfresh } from './session'
import UserAvatar from './UserAvatar.vue'

defineProps<{ user: Account }>()

const { t } = useI18n()
const attempt = useAttempt()
const open = ref(false)
const opener = useTemplateRef('opener')

onClickOutside(useTemplateRef('menu'), () => (open.value = false))

function dismiss(event: KeyboardEvent) {
  if (!open.value) return
  // On a phone, the same key would close the drawer too.
  event.stopPropagation()
  open.value = false
  opener.value?.focus()
}

async function signOut() {
  await unwrap(api.POST('/api/auth/logout')).catch((error) => {
    // A session that has already ended is as good as one ended now.
    if (!hasStatus(error, 401)) throw error
  })
  startAfresh()
}
</script>

<template>
  <div ref="menu" class="menu" @keydown.esc="dismiss">
    <button
      ref="opener"
      class="opener nav-link"
      :aria-label="t('account.menu', { name: user.nickname || user.username })"
      :aria-expanded="open"
      @click="open = !open"
    >
      <UserAvatar :user />
      <span class="truncate grow">{{ user.nickname || user.username }}</span>
      <ChevronsUpDown />
    </button>
    <div v-if="open" class="items card">
      <p class="muted small">{{ t('account.signedInAs', { username: user.username }) }}</p>
      <RouterLink class="nav-link" :to="{ name: 'profile' }" @click="open = false"
        ><UserRound />{{ t('account.profile.title') }}</RouterLink
      >
      <button class="nav-link" @click="attempt(signOut)"><LogOut />{{ t('account.signOut') }}</button>
    </div>
  </div>
</template>

<style scoped>
.menu {
  position: relative;
}
.opener {
  min-height: 44px;
  padding-inline-start: 4px;
  font-weight: 500;
}
.items {
  position: absolute;
  inset: auto 0 calc(100% + 4px);
  z-index: 1;
  padding: 6px;
  box-shadow: var(--shadow);
}
p {
  padding: 6px 10px;
}
</style>
