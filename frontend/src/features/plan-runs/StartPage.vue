<script setup lang="ts">
import { Info } from '@lucide/vue'
import { useMessage } from 'naive-ui'
import { ref, shallowRef, watch } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import { api, ApiError, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import PageFrame from '@/design/PageFrame.vue'
import { useSession } from '@/features/account/session'
import SchemaForm from '@/features/forms/SchemaForm.vue'

import BackLink from './BackLink.vue'
import FileChoice from './FileChoice.vue'
import NotLoaded from './NotLoaded.vue'

const props = defineProps<{ id: string }>()

const { t } = useI18n()
const route = useRoute()
const router = useRouter()
const toast = useMessage()
const session = useSession()
const files = shallowRef<File[]>([])
const uploading = ref(false)
// Kept, so that mending a parameter does not have the files read again.
let uploadKey: string | undefined

const { data, error, reload } = useLoaded(async () => {
  const { from } = route.query
  const [plan, earlier] = await Promise.all([
    unwrap(api.GET('/api/plans/{id}', { params: { path: { id: props.id } } })),
    // A run that has since been deleted only leaves the form empty.
    typeof from === 'string' ? api.GET('/api/plans/runs/{id}', { params: { path: { id: from } } }) : undefined,
  ])
  return { plan, values: earlier?.data?.parameters ?? {} }
})

watch(files, () => (uploadKey = undefined))

async function upload(): Promise<string | undefined> {
  if (!files.value.length) return undefined
  const form = new FormData()
  for (const file of files.value) form.append('files', file)
  uploading.value = true
  // OpenAPI describes a file as a string, so the generated type of this body cannot hold one.
  const sent = unwrap(api.POST('/api/plans/uploads', { body: form as never }))
  const read = await sent.finally(() => (uploading.value = false))
  for (const { name, warning } of read.files)
    if (warning) toast.warning(t('planRuns.files.warning', { name, warning }), { duration: 0, closable: true })
  return read.uploadKey
}

async function start(json: string) {
  const { toolName, serviceGroup } = data.value!.plan
  uploadKey ??= await upload()
  // The parameters go as the JSON text that they are, so that a number too long to hold is refused and not rounded.
  const bodySerializer = (body: unknown) => `${JSON.stringify(body).slice(0, -1)},"parameters":${json}}`
  try {
    const body = { toolName, serviceGroup, uploadKey, wait: false }
    const { id } = await unwrap(api.POST('/api/plans/runs', { body, bodySerializer }))
    await router.push({ name: 'plan-run', params: { id } })
  } catch (failure) {
    if (!(failure instanceof ApiError && failure.errors)) uploadKey = undefined
    throw failure
  }
}
</script>

<template>
  <NotLoaded v-if="!data" what="start" :error @retry="reload" />
  <PageFrame v-else :title="data.plan.name" :lead="data.plan.description">
    <template #before><BackLink list="plans" /></template>
    <template v-if="session.isAdmin" #actions>
      <RouterLink :to="{ path: '/admin/plans', query: { plan: id } }">{{ t('planRuns.start.edit') }}</RouterLink>
    </template>
    <p v-if="!data.plan.published" class="row" role="note">
      <Info class="warning" />{{ t('planRuns.start.unpublished') }}
    </p>
    <SchemaForm
      class="start card"
      :schema="data.plan.schema"
      :values="data.values"
      :label="t('planRuns.start.label', { name: data.plan.name })"
      :submit-label="t('planRuns.start.run')"
      :action="start"
    >
      <p v-if="!data.plan.parameters.length" class="muted">{{ t('planRuns.start.noParameters') }}</p>
      <FileChoice v-model="files" :inert="uploading" />
      <template #actions>
        <span class="muted" role="status">{{ uploading ? t('planRuns.start.uploading') : '' }}</span>
      </template>
    </SchemaForm>
  </PageFrame>
</template>

<style scoped>
.start {
  max-width: 640px;
  padding: clamp(16px, 3vw, 24px);
}
</style>
