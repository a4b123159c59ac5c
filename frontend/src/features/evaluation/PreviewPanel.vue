<script setup lang="ts">
import { ListChecks } from '@lucide/vue'
import { useLocalStorage } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded, useSubmission } from '@/api/requests'
import EmptyState from '@/design/EmptyState.vue'
import LoadState from '@/design/LoadState.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import SelectField from '@/design/SelectField.vue'
import SidePanel from '@/design/SidePanel.vue'

import RunView from './RunView.vue'
import { allSets } from './sets'
import type { Proposal, SetRun } from './shapes'

const { proposal } = defineProps<{ proposal: Proposal }>()
const emit = defineEmits<{ apply: []; close: [] }>()

const { t } = useI18n()
const chosen = useLocalStorage('citewell-preview-set', '')
const run = shallowRef<SetRun>()
const {
  data: sets,
  error,
  reload,
} = useLoaded(async () => {
  const filled = (await allSets()).filter(({ questionCount }) => questionCount)
  if (!filled.some(({ id }) => id === chosen.value)) chosen.value = filled[0]?.id ?? ''
  return filled
})

const { busy, problem, submit } = useSubmission(async () => {
  const params = { path: { id: chosen.value } }
  run.value = await unwrap(api.POST('/api/admin/evaluation/sets/{id}/runs', { params, body: { proposal } }))
})

function apply() {
  emit('apply')
  emit('close')
}
</script>

<template>
  <SidePanel
    wide
    :label="t('evaluation.preview.title')"
    :title="t('evaluation.preview.title')"
    :subtitle="t('evaluation.preview.lead')"
    @close="emit('close')"
  >
    <template v-if="run">
      <div class="decide row">
        <h2 class="grow">{{ sets?.find(({ id }) => id === run!.setId)?.name }}</h2>
        <NButton type="primary" @click="apply">{{ t('evaluation.preview.apply') }}</NButton>
      </div>
      <RunView :started="run" />
    </template>
    <LoadState v-else-if="!sets" :error @retry="reload" />
    <EmptyState
      v-else-if="!sets.length"
      :icon="ListChecks"
      :title="t('evaluation.preview.needsSet')"
      :text="t('evaluation.set.emptyText')"
    >
      <RouterLink :to="{ name: 'evaluation' }">{{ t('evaluation.preview.toSets') }}</RouterLink>
    </EmptyState>
    <form v-else class="stack" @submit.prevent="submit">
      <SelectField
        v-model="chosen"
        :label="t('evaluation.preview.set')"
        :hint="t(proposal.embedding !== undefined ? 'evaluation.preview.embeddingHint' : 'evaluation.preview.setHint')"
        :options="sets.map(({ id, name }) => ({ value: id, label: name }))"
      />
      <ProblemNote :text="problem" />
      <NButton class="start" type="primary" attr-type="submit" :loading="busy">{{
        t('evaluation.preview.start')
      }}</NButton>
    </form>
  </SidePanel>
</template>

<style scoped>
.start {
  justify-self: start;
}
</style>
