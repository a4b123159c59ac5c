<script setup lang="ts">
import { computed, reactive } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { Role, User } from '@/api/types'
import CardChoice from '@/design/CardChoice.vue'
import FormDialog from '@/design/FormDialog.vue'
import TextField from '@/design/TextField.vue'
import { useSession } from '@/features/account/session'

import EditsChoice from './EditsChoice.vue'
import GroupChoice from './GroupChoice.vue'

/** Without `user`, the dialog adds one. */
const { user } = defineProps<{ user?: User }>()
const emit = defineEmits<{ saved: [user: User] }>()

const { t } = useI18n()
const session = useSession()
const isOneself = user?.id === session.user?.id
const credentials = reactive({ username: '', password: '' })
const form = reactive({
  nickname: user?.nickname ?? '',
  role: user?.role ?? ('member' as Role),
  groups: user?.groups ?? [],
  edits: user?.edits ?? [],
})
const roles = computed(() =>
  (['member', 'editor', 'admin'] as const).map((value) => ({
    value,
    label: t(`users.role.${value}`),
    text: t(`users.role.${value}Text`),
  })),
)

async function save() {
  const body = { ...form, nickname: form.nickname.trim() || null, edits: form.role === 'editor' ? form.edits : [] }
  const request = user
    ? api.PATCH('/api/admin/users/{id}', { params: { path: { id: user.id } }, body })
    : api.POST('/api/admin/users', { body: { ...credentials, ...body } })
  emit('saved', await unwrap(request))
  if (isOneself) await session.reload()
}
</script>

<template>
  <FormDialog
    :title="user ? t('users.editNamed', { name: user.username }) : t('users.new')"
    :submit-label="t(user ? 'common.save' : 'users.create')"
    :action="save"
  >
    <template v-if="!user">
      <TextField v-model="credentials.username" :label="t('account.username')" />
      <TextField
        v-model="credentials.password"
        type="password"
        :label="t('account.password')"
        :hint="t('users.passwordHint')"
      />
    </template>
    <TextField v-model="form.nickname" :label="t('account.nickname')" optional />
    <p v-if="isOneself" class="muted">{{ t('users.ownRole') }}</p>
    <CardChoice v-else v-model="form.role" :label="t('users.role.label')" :options="roles" />
    <EditsChoice v-if="form.role === 'editor'" v-model="form.edits" />
    <GroupChoice v-model="form.groups" :hint="user?.usesSso ? t('users.ssoGroupsHint') : undefined" />
  </FormDialog>
</template>
