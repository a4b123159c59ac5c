<script setup lang="ts">
import { NButton, useMessage } from 'naive-ui'
import { computed, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useSubmission } from '@/api/requests'
import type { Account } from '@/api/types'
import FormCard from '@/design/FormCard.vue'
import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'
import { useNameList } from '@/features/people/audience'
import { type Language, LANGUAGE_NAMES, LANGUAGES } from '@/language/languages'

import AvatarChoice from './AvatarChoice.vue'
import { useSession } from './session'

const { user } = defineProps<{ user: Account }>()

const { t } = useI18n()
const toast = useMessage()
const session = useSession()
const list = useNameList()
const nickname = ref(user.nickname ?? '')
const language = ref<Language | ''>(user.language ?? '')
const languages = computed(() => [
  { value: '' as const, label: t('account.profile.browserLanguage') },
  ...LANGUAGES.map((value) => ({ value, label: LANGUAGE_NAMES[value] })),
])
const standing = computed(() =>
  [t(`users.role.${user.role}`), user.groups?.length && t('account.profile.groups', { groups: list(user.groups) })]
    .filter(Boolean)
    .join(' · '),
)

const { busy, problem, submit } = useSubmission(async () => {
  const body = { nickname: nickname.value.trim() || null, language: language.value || null }
  await unwrap(api.PUT('/api/auth/profile', { body }))
  await session.reload()
  // The language may be about to change.
  toast.success(() => t('account.profile.saved'))
})
</script>

<template>
  <FormCard :title="user.username" :lead="standing" :problem @submit="submit">
    <AvatarChoice :user />
    <div class="columns">
      <TextField v-model="nickname" :label="t('account.nickname')" :hint="t('account.nicknameHint')" optional />
      <SelectField v-model="language" :label="t('common.language')" :options="languages" optional />
    </div>
    <template #footer>
      <NButton type="primary" attr-type="submit" :loading="busy">{{ t('common.save') }}</NButton>
    </template>
  </FormCard>
</template>
