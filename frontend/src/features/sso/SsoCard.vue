<script setup lang="ts">
import { NButton, NInput, useMessage } from 'naive-ui'
import { computed, reactive, ref, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { FormError, useSubmission } from '@/api/requests'
import type { components } from '@/api/schema'
import { appUrl, BASE_PATH } from '@/basePath'
import { useConfirmedDelete } from '@/design/confirm'
import FormCard from '@/design/FormCard.vue'
import FormField from '@/design/FormField.vue'
import TextField from '@/design/TextField.vue'

type Settings = components['schemas']['SsoSettings']

const props = defineProps<{ saved: Settings | null }>()
const emit = defineEmits<{ changed: [] }>()

const { t } = useI18n()
const toast = useMessage()
const confirmDelete = useConfirmedDelete()
const draft = reactive(draftOf(props.saved))
const tested = ref(false)
const redirect = computed(() => {
  const site = draft.publicUrl.trim().replace(/\/$/, '')
  return `${site}${site.endsWith(BASE_PATH) ? '' : BASE_PATH}/api/auth/oidc/callback`
})

watch(
  () => props.saved,
  (saved) => Object.assign(draft, draftOf(saved)),
)
watch(draft, () => (tested.value = false))

function draftOf(saved: Settings | null) {
  const { groupMapping = {}, ...fields } = saved ?? ({} as Partial<Settings>)
  const lines = Object.entries(groupMapping).map(([theirs, ours]) => `${theirs} = ${ours}`)
  const empty = { issuer: '', clientId: '', clientSecret: '', label: '', adminGroup: '' }
  const usual = { publicUrl: appUrl(), scopes: 'openid profile email', groupsClaim: 'groups' }
  return { ...empty, ...usual, ...fields, mapping: lines.join('\n') }
}

function settings(): Settings {
  const { mapping, ...fields } = draft
  const pairs = new Map<string, string>()
  for (const line of mapping.split('\n').filter((each) => each.trim())) {
    // The last sign, because a directory's names hold their own: CN=Staff,DC=example.
    const sign = line.lastIndexOf('=')
    const [theirs, ours] = [line.slice(0, Math.max(sign, 0)).trim(), line.slice(sign + 1).trim()]
    if (!theirs || !ours) throw new FormError(t('sso.mappingMistake', { line }))
    if (pairs.has(theirs)) throw new FormError(t('sso.mappingTwice', { group: theirs }))
    pairs.set(theirs, ours)
  }
  return { ...fields, groupMapping: Object.fromEntries(pairs) }
}

const saving = useSubmission(async () => {
  testing.problem.value = ''
  await unwrap(api.PUT('/api/admin/sso', { body: settings() }))
  emit('changed')
  toast.success(t('sso.saved'))
})
const testing = useSubmission(async () => {
  saving.problem.value = ''
  tested.value = false
  await unwrap(api.POST('/api/admin/sso/test', { body: settings() }))
  tested.value = true
})
const problem = computed(() => saving.problem.value || testing.problem.value)

function turnOff() {
  confirmDelete(t('sso.turnOffTitle'), t('sso.turnOffText'), async () => {
    await unwrap(api.DELETE('/api/admin/sso'))
    emit('changed')
  })
}
</script>

<template>
  <FormCard :title="t('sso.provider')" :lead="saved ? t('sso.on') : t('sso.off')" :problem @submit="saving.submit">
    <div class="pairs">
      <TextField v-model="draft.publicUrl" :label="t('sso.publicUrl')" :hint="t('sso.publicUrlHint')" />
      <FormField v-slot="{ input }" :label="t('sso.redirect')" :hint="t('sso.redirectHint')">
        <NInput :value="redirect" readonly :input-props="input" />
      </FormField>
      <TextField v-model="draft.issuer" :label="t('sso.issuer')" :hint="t('sso.issuerHint')" />
      <TextField v-model="draft.label" :label="t('sso.label')" :hint="t('sso.labelHint')" optional />
      <TextField v-model="draft.clientId" :label="t('sso.clientId')" />
      <TextField
        v-model="draft.clientSecret"
        type="password"
        :label="t('sso.clientSecret')"
        :hint="t('sso.clientSecretHint')"
        optional
      />
      <TextField v-model="draft.scopes" :label="t('sso.scopes')" :hint="t('sso.scopesHint')" />
      <TextField v-model="draft.groupsClaim" :label="t('sso.groupsClaim')" :hint="t('sso.groupsClaimHint')" optional />
      <TextField
        v-model="draft.mapping"
        type="textarea"
        :label="t('sso.mapping')"
        :hint="t('sso.mappingHint')"
        code
        optional
      />
      <TextField v-model="draft.adminGroup" :label="t('sso.adminGroup')" :hint="t('sso.adminGroupHint')" optional />
    </div>
    <p v-if="tested" role="status">{{ t('sso.tested') }}</p>
    <template #footer>
      <NButton v-if="saved" quaternary @click="turnOff">{{ t('sso.turnOff') }}</NButton>
      <NButton :loading="testing.busy.value" @click="testing.submit">{{ t('sso.test') }}</NButton>
      <NButton type="primary" attr-type="submit" :loading="saving.busy.value">{{ t('common.save') }}</NButton>
    </template>
  </FormCard>
</template>

<style scoped>
.pairs {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(100%, max(280px, 40%)), 1fr));
  gap: 20px;
}
</style>
