<script setup lang="ts">
import { NButton } from 'naive-ui'
import { computed, reactive, ref, shallowRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { FormError, useSubmission } from '@/api/requests'
import type { ConnectionTrial, DataSource } from '@/api/types'
import FormDialog from '@/design/FormDialog.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import SelectField from '@/design/SelectField.vue'
import TextField from '@/design/TextField.vue'

import { emptyAddress, fromUrl, HIDDEN_PASSWORD, toUrl } from './address'

const { source } = defineProps<{ source?: DataSource }>()
const emit = defineEmits<{ saved: [source: DataSource] }>()

const { t, n } = useI18n()
const saved = source?.address ? fromUrl(source.dialect, source.address) : undefined
const hasPassword = !!source?.address?.includes(HIDDEN_PASSWORD)
const name = ref(source?.name ?? '')
const address = reactive({ ...(saved ?? emptyAddress()) })
const pasted = ref(source?.address ?? '')
const pasting = ref(!!source && !saved)
const trial = shallowRef<ConnectionTrial>()
const url = computed(() => (pasting.value ? pasted.value.trim() : toUrl(address)))
const isKept = computed(() => url.value === source?.address || (!!saved && url.value === toUrl(saved)))
const dialects = (['postgres', 'mysql', 'sqlite'] as const).map((value) => ({
  value,
  label: t(`data.dialect.${value}`),
}))
const sslModes = [...new Set(['', 'require', 'verify-full', 'disable', address.sslmode])].map((value) => ({
  value,
  label: t(`data.connection.sslmode.${value || 'prefer'}`),
}))

/** The saved password is never sent to another address. */
function newUrl(): string {
  const lacking = pasting.value
    ? url.value.includes(HIDDEN_PASSWORD)
    : !address.password && address.dialect !== 'sqlite'
  if (hasPassword && lacking) throw new FormError(t('data.connection.passwordAgain'))
  return url.value
}

const {
  busy,
  problem,
  submit: test,
} = useSubmission(async () => {
  const tested = url.value
  trial.value = undefined
  const found = await unwrap(
    source && isKept.value
      ? api.POST('/api/admin/data-sources/{id}/test', { params: { path: { id: source.id } } })
      : api.POST('/api/admin/data-sources/test', { body: { url: newUrl() } }),
  )
  if (tested === url.value) trial.value = found
})
watch(url, () => ([trial.value, problem.value] = [undefined, '']))

async function save() {
  problem.value = ''
  const request = source
    ? api.PATCH('/api/admin/data-sources/{id}', {
        params: { path: { id: source.id } },
        body: { name: name.value, url: isKept.value ? undefined : newUrl() },
      })
    : api.POST('/api/admin/data-sources', { body: { name: name.value, url: url.value } })
  emit('saved', await unwrap(request))
}
</script>

<template>
  <FormDialog
    wide
    :title="t(source ? 'data.change' : 'data.add')"
    :submit-label="t(source ? 'common.save' : 'data.connection.connect')"
    :action="save"
  >
    <TextField v-model="name" :label="t('data.name')" :hint="t('data.nameHint')" />
    <TextField
      v-if="pasting"
      v-model="pasted"
      code
      :label="t('data.connection.url')"
      :hint="t('data.connection.urlHint')"
    />
    <template v-else>
      <SelectField v-model="address.dialect" :label="t('data.connection.dialect')" :options="dialects" />
      <TextField
        v-if="address.dialect === 'sqlite'"
        v-model="address.database"
        :label="t('data.connection.file')"
        :hint="t('data.connection.fileHint')"
      />
      <div v-else class="columns">
        <TextField v-model="address.host" :label="t('data.connection.host')" />
        <TextField v-model="address.port" optional :label="t('data.connection.port')" />
        <TextField v-model="address.database" :label="t('data.connection.database')" />
        <SelectField v-model="address.sslmode" optional :label="t('data.connection.encryption')" :options="sslModes" />
        <TextField v-model="address.user" :label="t('data.connection.user')" :hint="t('data.connection.userHint')" />
        <TextField
          v-model="address.password"
          optional
          type="password"
          :label="t('data.connection.password')"
          :hint="t(hasPassword ? 'data.connection.passwordKept' : 'data.connection.passwordHint')"
        />
      </div>
    </template>
    <div class="tools row">
      <NButton :loading="busy" @click="test">{{ t('data.test') }}</NButton>
      <NButton text type="primary" @click="pasting = !pasting">{{
        t(pasting ? 'data.connection.useForm' : 'data.connection.useUrl')
      }}</NButton>
    </div>
    <div v-if="trial" role="status">
      <p>{{ t('data.connection.works', { count: n(trial.tableCount) }, trial.tableCount) }}</p>
      <p v-for="warning in trial.warnings" :key="warning" class="warning">{{ warning }}</p>
    </div>
    <ProblemNote :text="problem" />
  </FormDialog>
</template>

<style scoped>
.tools {
  flex-wrap: wrap;
  justify-content: space-between;
}
</style>
