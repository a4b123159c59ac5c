<script setup lang="ts">
import { useI18n } from 'vue-i18n'

import StatusMark from '@/features/plan-runs/StatusMark.vue'

import type { SetRun } from './shapes'
import { useReportWords } from './words'

defineProps<{ run: SetRun }>()

const { t, n } = useI18n()
const { percent, range } = useReportWords()
</script>

<template>
  <StatusMark v-if="run.status !== 'completed' || !run.report" :status="run.status" />
  <p v-else-if="run.changes">
    {{ t('evaluation.preview.outcome', { better: n(run.changes.better), worse: n(run.changes.worse) }) }}
  </p>
  <p v-else>
    {{ t('evaluation.runs.passed', { share: percent(run.report.passed.share) }) }}
    <span class="muted small">{{ range(run.report.passed) }}</span>
  </p>
</template>
