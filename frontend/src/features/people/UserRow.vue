<script setup lang="ts">
import { KeyRound, Pencil, Trash2, UserRoundCheck, UserRoundX } from '@lucide/vue'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useAttempt } from '@/api/requests'
import type { User } from '@/api/types'
import { useConfirmedDelete } from '@/design/confirm'
import IconButton from '@/design/IconButton.vue'
import { useSession } from '@/features/account/session'

import { useNameList } from './audience'
import SetPasswordDialog from './SetPasswordDialog.vue'
import UserName from './UserName.vue'

const { user } = defineProps<{ user: User }>()
const emit = defineEmits<{ edit: []; changed: [] }>()

const { t, d } = useI18n()
const attempt = useAttempt()
const confirmDelete = useConfirmedDelete()
const list = useNameList()
const session = useSession()
const settingPassword = ref(false)
const named = computed(() => ({ name: user.username }))
const facts = computed(() =>
  [
    list(user.groups ?? []),
    user.usesSso && t('users.usesSso'),
    user.lastSignInAt
      ? t('users.lastSignIn', { date: d(new Date(user.lastSignInAt), { dateStyle: 'medium' }) })
      : t('users.neverSignedIn'),
  ]
    .filter(Boolean)
    .join(' · '),
)

async function setActive(isActive: boolean) {
  await unwrap(api.PATCH('/api/admin/users/{id}', { params: { path: { id: user.id } }, body: { isActive } }))
  emit('changed')
}

function toggleActive() {
  if (!user.isActive) return attempt(() => setActive(true))
  const text = t('users.deactivateText', named.value)
  confirmDelete(t('users.deactivateTitle'), text, () => setActive(false), t('users.deactivate'))
}

function remove() {
  confirmDelete(t('users.deleteTitle'), t('users.deleteText', named.value), async () => {
    await unwrap(api.DELETE('/api/admin/users/{id}', { params: { path: { id: user.id } } }))
    emit('changed')
  })
}
</script>

<template>
  <UserName :user
    ><span class="facts muted small">{{ facts }}</span></UserName
  >
  <div class="row">
    <span v-if="!user.isActive" class="tag warning">{{ t('users.status.deactivated') }}</span>
    <span class="tag" :class="user.role">{{ t(`users.role.${user.role}`) }}</span>
  </div>
  <div class="actions">
    <IconButton :icon="Pencil" :label="t('users.editNamed', named)" @click="emit('edit')" />
    <template v-if="user.id !== session.user?.id">
      <IconButton :icon="KeyRound" :label="t('users.setPassword', named)" @click="settingPassword = true" />
      <IconButton
        :icon="user.isActive ? UserRoundX : UserRoundCheck"
        :label="t(user.isActive ? 'users.deactivateNamed' : 'users.reactivateNamed', named)"
        @click="toggleActive"
      />
      <IconButton :icon="Trash2" :label="t('users.deleteNamed', named)" @click="remove" />
    </template>
  </div>
  <SetPasswordDialog v-if="settingPassword" :user @close="settingPassword = false" />
</template>

<style scoped>
.facts {
  display: block;
}
.admin,
.editor {
  color: var(--accent-strong);
}
.actions {
  display: flex;
  min-width: 128px;
  margin-inline-start: auto;
}
</style>
