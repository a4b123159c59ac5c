<script setup lang="ts">
import { NInput, useMessage } from 'naive-ui'
import { reactive, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { FormError } from '@/api/requests'
import FormDialog from '@/design/FormDialog.vue'
import FormField from '@/design/FormField.vue'

const { t } = useI18n()
const toast = useMessage()
const body = reactive({ currentPassword: '', newPassword: '' })
const repeated = ref('')

async function change() {
  if (repeated.value !== body.newPassword) throw new FormError(t('account.mismatch'))
  await unwrap(api.PUT('/api/auth/password', { body }))
  toast.success(t('account.passwordChanged'))
}
</script>

<template>
  <FormDialog :title="t('account.changePassword')" :submit-label="t('common.save')" :action="change">
    <FormField v-slot="{ input }" :label="t('account.currentPassword')">
      <NInput
        v-model:value="body.currentPassword"
        type="password"
        placeholder=""
        :input-props="{ ...input, required: true, autocomplete: 'current-password' }"
      />
    </FormField>
    <FormField v-slot="{ input }" :label="t('account.newPassword')" :hint="t('account.newPasswordHint')">
      <NInput
        v-model:value="body.newPassword"
        type="password"
        placeholder=""
        :input-props="{ ...input, required: true, autocomplete: 'new-password' }"
      />
    </FormField>
    <FormField v-slot="{ input }" :label="t('account.repeatPassword')">
      <NInput
        v-model:value="repeated"
        type="password"
        placeholder=""
        :input-props="{ ...input, required: true, autocomplete: 'new-password' }"
      />
    </FormField>
  </FormDialog>
</template>
