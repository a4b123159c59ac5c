<script setup lang="ts">
import { computed } from 'vue'

import type { Account } from '@/api/types'
import { appPath } from '@/basePath'

import { useSession } from './session'

const { user, size = 28 } = defineProps<{ user: Account; size?: number }>()

const session = useSession()
const initial = computed(() => [...(user.nickname || user.username)][0]?.toUpperCase())
const style = computed(() => ({ width: `${size}px`, height: `${size}px`, fontSize: `${size * 0.44}px` }))
</script>

<template>
  <img
    v-if="user.hasAvatar"
    class="avatar"
    :style
    :src="appPath(`/api/users/${user.id}/avatar?v=${session.avatarVersion}`)"
    alt=""
  />
  <span v-else class="avatar" :style aria-hidden="true" :data-initial="initial" />
</template>

<style scoped>
.avatar {
  display: grid;
  flex: none;
  place-items: center;
  border-radius: 50%;
  background: var(--accent-soft);
  color: var(--accent-strong);
  font-weight: 600;
}
/* Drawn, so that it is no part of the label of a button that holds it. */
span::before {
  content: attr(data-initial);
}
</style>
