<script setup lang="ts">
import { useIntervalFn } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, hasStatus, unwrap } from '@/api/client'
import { useAttempt, useErrorText, useLoaded } from '@/api/requests'
import ProblemNote from '@/design/ProblemNote.vue'
import StatusMark from '@/features/plan-runs/StatusMark.vue'

import ProposalList from './ProposalList.vue'
import ReportTable from './ReportTable.vue'
import ResultList from './ResultList.vue'
import RunFigures from './RunFigures.vue'
import { isOpen } from './sets'
import type { SetRun } from './shapes'
import StrictnessChoice from './StrictnessChoice.vue'

const { started } = defineProps<{ started: SetRun }>()

const { t, n } = useI18n()
const attempt = useAttempt()
const errorText = useErrorText()
const params = { path: { id: started.id } }
const { data, error, loading, reload } = useLoaded(() => unwrap(api.GET('/api/admin/evaluation/runs/{id}', { params })))
const run = computed(() => data.value ?? started)
const progress = computed(() => t('evaluation.run.progress', { done: n(run.value.done), total: n(run.value.total) }))
useIntervalFn(() => isOpen(run.value) && !loading.value && !hasStatus(error.value, 404) && reload(), 1000)

const cancel = () => attempt(() => unwrap(api.POST('/api/admin/evaluation/runs/{id}/cancel', { params })).then(reload))
</script>

<template>
  <ProposalList v-if="run.proposal" :proposal="run.proposal" />
  <ProblemNote :text="error ? errorText(error) : (run.error ?? '')" />
  <div v-if="run.status !== 'completed'" class="progress card stack">
    <div class="row">
      <StatusMark :status="run.status" role="status" />
      <span class="grow muted">{{ progress }}</span>
      <NButton v-if="isOpen(run)" size="small" @click="cancel">{{ t('evaluation.run.stop') }}</NButton>
    </div>
    <template v-if="isOpen(run)">
      <progress :value="run.done" :max="run.total" :aria-label="progress" />
      <p class="muted small">{{ t('evaluation.run.goesOn') }}</p>
    </template>
  </div>
  <template v-if="run.report">
    <RunFigures :report="run.report" :changes="run.changes" />
    <ReportTable :report="run.report" :before="run.before" />
    <StrictnessChoice v-if="!run.proposal" :id="run.id" />
  </template>
  <ResultList v-if="run.done" :run />
</template>

<style scoped>
.progress {
  gap: 8px;
  padding: 16px;
}
progress {
  width: 100%;
  accent-color: var(--accent);
}
</style>
