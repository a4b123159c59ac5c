<script setup lang="ts">
import { NInput } from 'naive-ui'
import { useId } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import FormField from '@/design/FormField.vue'
import { useListing } from '@/design/listing'

const name = defineModel<string>({ required: true })

const { t } = useI18n()
const suggestions = useId()
const users = useListing((query) => unwrap(api.GET('/api/admin/users', { params: { query } })))
</script>

<template>
  <FormField v-slot="{ input }" :label="t('knowledge.trial.user')" :hint="t('knowledge.trial.userHint')">
    <NInput
      v-model:value="name"
      :placeholder="t('knowledge.trial.guest')"
      :input-props="{ ...input, list: suggestions, autocomplete: 'off', autocapitalize: 'none' }"
      @input="users.typed = $event"
    />
    <datalist :id="suggestions">
      <option v-for="user in users.page?.items" :key="user.id" :value="user.username">{{ user.nickname }}</option>
    </datalist>
  </FormField>
</template>
