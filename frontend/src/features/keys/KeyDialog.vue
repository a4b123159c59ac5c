<script setup lang="ts">
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { FormError } from '@/api/requests'
import type { KeyScope, Role } from '@/api/types'
import CheckList from '@/design/CheckList.vue'
import FormDialog from '@/design/FormDialog.vue'
import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'

const DAY_MS = 86_400_000
const SCOPES: Record<Role, KeyScope[]> = {
  member: ['ask'],
  editor: ['ask', 'documents'],
  admin: ['ask', 'documents', 'admin'],
}

const { role } = defineProps<{ role: Role }>()
const emit = defineEmits<{ issued: [secret: string] }>()

const { t } = useI18n()
const name = ref('')
const scopes = ref<KeyScope[]>(['ask'])
const days = ref('90')
const offered = computed(() => SCOPES[role].map((value) => ({ value, label: t(`keys.scope.${value}`) })))
const lifetimes = computed(() => [
  ...[30, 90, 365].map((count) => ({ value: String(count), label: t('keys.afterDays', count) })),
  { value: 'never', label: t('keys.never') },
])

async function issue() {
  if (!scopes.value.length) throw new FormError(t('keys.noScope'))
  const expiresAt = days.value === 'never' ? null : new Date(Date.now() + Number(days.value) * DAY_MS).toISOString()
  const body = { name: name.value, scopes: scopes.value, expiresAt }
  emit('issued', (await unwrap(api.POST('/api/auth/keys', { body }))).key)
}
</script>

<template>
  <FormDialog :title="t('keys.new')" :submit-label="t('keys.create')" :action="issue">
    <TextField v-model="name" :label="t('keys.name')" :hint="t('keys.nameHint')" />
    <CheckList v-model="scopes" :label="t('keys.scopes')" :hint="t('keys.scopesHint')" :options="offered" />
    <SelectField v-model="days" :label="t('keys.expiry')" :options="lifetimes" />
  </FormDialog>
</template>
