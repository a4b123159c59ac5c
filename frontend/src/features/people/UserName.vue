<script setup lang="ts">
import type { Account } from '@/api/types'
import UserAvatar from '@/features/account/UserAvatar.vue'

defineProps<{ user: Account }>()
</script>

<template>
  <span class="user row">
    <UserAvatar :user :size="34" />
    <span class="grow">
      <strong>{{ user.nickname || user.username }}</strong>
      <span v-if="user.nickname" class="muted">{{ user.username }}</span>
      <slot />
    </span>
  </span>
</template>

<style scoped>
.user {
  flex: 1 1 220px;
  gap: 12px;
}
strong {
  margin-inline-end: 8px;
  font-weight: 500;
}
</style>
