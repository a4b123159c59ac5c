<script setup lang="ts">
import { Trash2 } from '@lucide/vue'
import { NButton, useMessage } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRouter } from 'vue-router'

import { api, unwrap } from '@/api/client'
import { useLoaded, useSubmission } from '@/api/requests'
import BackLink from '@/design/BackLink.vue'
import { useConfirmedDelete } from '@/design/confirm'
import IconButton from '@/design/IconButton.vue'
import LoadState from '@/design/LoadState.vue'
import PageFrame from '@/design/PageFrame.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import { useRunWords } from '@/features/plan-runs/words'

import RunView from './RunView.vue'
import { toSet } from './sets'
import { useReportWords } from './words'

const { id } = defineProps<{ id: string }>()

const { t } = useI18n()
const router = useRouter()
const toast = useMessage()
const confirmDelete = useConfirmedDelete()
const { when } = useRunWords()
const { asker } = useReportWords()
const params = { path: { id } }
const { data, error, reload } = useLoaded(async () => {
  const run = await unwrap(api.GET('/api/admin/evaluation/runs/{id}', { params }))
  const set = await unwrap(api.GET('/api/admin/evaluation/sets/{id}', { params: { path: { id: run.setId } } }))
  return { run, set }
})
const title = computed(() => {
  if (!data.value) return t('evaluation.title')
  const { proposal, createdAt } = data.value.run
  return t(proposal ? 'evaluation.preview.of' : 'evaluation.run.of', { time: when(createdAt) })
})
// A preview keeps no key, so a model can be applied only where it was typed.
const settings = computed(() => {
  const proposal = data.value?.run.proposal
  return proposal && !proposal.models.length ? proposal.settings : undefined
})

const { busy, problem, submit } = useSubmission(async () => {
  await unwrap(api.PATCH('/api/admin/settings', { body: settings.value! }))
  toast.success(t('settings.saved'))
})

function remove(set: string) {
  confirmDelete(t('evaluation.run.deleteTitle'), t('evaluation.run.deleteText'), async () => {
    await unwrap(api.DELETE('/api/admin/evaluation/runs/{id}', { params }))
    await router.replace(toSet(set, 'runs'))
  })
}
</script>

<template>
  <PageFrame :title :lead="data ? asker(data.run) : ''">
    <template #before>
      <BackLink :to="data ? toSet(data.set.id, 'runs') : { name: 'evaluation' }">{{
        data?.set.name ?? t('evaluation.set.all')
      }}</BackLink>
    </template>
    <template v-if="data" #actions>
      <div class="row">
        <NButton v-if="settings" :loading="busy" @click="submit">{{ t('evaluation.preview.apply') }}</NButton>
        <IconButton :icon="Trash2" :label="t('evaluation.run.delete')" @click="remove(data.set.id)" />
      </div>
    </template>
    <ProblemNote :text="problem" />
    <RunView v-if="data" :started="data.run" />
    <LoadState v-else :error @retry="reload" />
  </PageFrame>
</template>
