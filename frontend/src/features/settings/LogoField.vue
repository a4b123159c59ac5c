<script setup lang="ts">
import { useFileDialog } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { FormError, useSubmission } from '@/api/requests'
import { useConfirmedDelete } from '@/design/confirm'
import ProblemNote from '@/design/ProblemNote.vue'
import SiteMark from '@/design/SiteMark.vue'
import { useSession } from '@/features/account/session'

const MAX_MEGABYTES = 5

const { t, n } = useI18n()
const session = useSession()
const confirmDelete = useConfirmedDelete()
const chooser = useFileDialog({ accept: 'image/png,image/jpeg,image/webp,image/gif', multiple: false, reset: true })

const { busy, problem, submit } = useSubmission(async () => {
  const file = chooser.files.value![0]!
  if (file.size > MAX_MEGABYTES * 2 ** 20) throw new FormError(t('settings.logo.tooLarge', { max: n(MAX_MEGABYTES) }))
  const form = new FormData()
  form.set('file', file)
  // OpenAPI describes a file as a string, so the generated type of this body cannot hold one.
  await unwrap(api.PUT('/api/admin/logo', { body: form as never }))
  await session.reload()
})
chooser.onChange((files) => files?.length && submit())

function remove() {
  problem.value = ''
  confirmDelete(t('settings.logo.removeTitle'), t('settings.logo.removeText'), async () => {
    await unwrap(api.DELETE('/api/admin/logo'))
    await session.reload()
  })
}
</script>

<template>
  <div class="logo stack" role="group" :aria-label="t('settings.logo.title')">
    <p class="label">{{ t('settings.logo.title') }}</p>
    <div class="row">
      <SiteMark :height="44" />
      <NButton :loading="busy" @click="chooser.open()">{{ t('settings.logo.upload') }}</NButton>
      <NButton v-if="session.portal?.logoUrl" quaternary @click="remove">{{ t('settings.logo.remove') }}</NButton>
    </div>
    <ProblemNote :text="problem" />
    <p class="muted small">{{ t('settings.logo.hint', { max: n(MAX_MEGABYTES) }) }}</p>
  </div>
</template>

<style scoped>
.logo {
  gap: 6px;
}
.label {
  font-weight: 500;
}
.row {
  flex-wrap: wrap;
  gap: 12px;
}
</style>
