<script setup lang="ts">
import { useMessage } from 'naive-ui'
import { ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { User } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import TextField from '@/design/TextField.vue'

const { user } = defineProps<{ user: User }>()

const { t } = useI18n()
const toast = useMessage()
const password = ref('')

async function save() {
  const params = { path: { id: user.id } }
  await unwrap(api.PUT('/api/admin/users/{id}/password', { params, body: { password: password.value } }))
  toast.success(t('users.passwordSet', { name: user.username }))
}
</script>

<template>
  <FormDialog :title="t('users.setPassword', { name: user.username })" :submit-label="t('common.save')" :action="save">
    <TextField
      v-model="password"
      type="password"
      :label="t('account.newPassword')"
      :hint="t('users.setPasswordHint')"
    />
  </FormDialog>
</template>
