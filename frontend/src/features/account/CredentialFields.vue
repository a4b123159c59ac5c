<script setup lang="ts">
import { NInput } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import FormField from '@/design/FormField.vue'

const username = defineModel<string>('username', { required: true })
const password = defineModel<string>('password', { required: true })

const { t } = useI18n()
</script>

<template>
  <FormField v-slot="{ input }" :label="t('account.username')">
    <NInput
      v-model:value="username"
      placeholder=""
      :input-props="{ ...input, required: true, autocomplete: 'username', autocapitalize: 'none', spellcheck: false }"
    />
  </FormField>
  <FormField v-slot="{ input }" :label="t('account.password')">
    <NInput
      v-model:value="password"
      type="password"
      placeholder=""
      :input-props="{ ...input, required: true, autocomplete: 'current-password' }"
    />
  </FormField>
</template>
