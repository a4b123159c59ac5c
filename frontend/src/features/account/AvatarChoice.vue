<script setup lang="ts">
import { NButton } from 'naive-ui'
import { useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { FormError, useAttempt, useSubmission } from '@/api/requests'
import type { Account } from '@/api/types'
import ProblemNote from '@/design/ProblemNote.vue'

import { useSession } from './session'
import UserAvatar from './UserAvatar.vue'

const MOST_MEGABYTES = 10

defineProps<{ user: Account }>()

const { t } = useI18n()
const attempt = useAttempt()
const session = useSession()
const picker = useTemplateRef('picker')

const { busy, problem, submit } = useSubmission(async () => {
  const file = picker.value!.files![0]
  // Otherwise choosing the same file again would not count as a change.
  picker.value!.value = ''
  if (!file) return
  if (file.size > MOST_MEGABYTES * 2 ** 20)
    throw new FormError(t('account.picture.tooLarge', { limit: MOST_MEGABYTES }))
  const form = new FormData()
  form.set('file', file)
  await unwrap(api.PUT('/api/auth/avatar', { body: { file: file.name }, bodySerializer: () => form }))
  session.avatarVersion = Date.now()
  await session.reload()
})

async function remove() {
  await unwrap(api.DELETE('/api/auth/avatar'))
  await session.reload()
}
</script>

<template>
  <div class="picture row">
    <UserAvatar :user :size="64" />
    <NButton :loading="busy" @click="picker?.click()">{{ t('account.picture.choose') }}</NButton>
    <NButton v-if="user.hasAvatar" quaternary @click="attempt(remove)">{{ t('account.picture.remove') }}</NButton>
    <input ref="picker" type="file" hidden accept="image/png,image/jpeg,image/webp,image/gif" @change="submit" />
  </div>
  <ProblemNote :text="problem" />
</template>

<style scoped>
.picture {
  flex-wrap: wrap;
  gap: 12px;
}
</style>
