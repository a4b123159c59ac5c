<script setup lang="ts">
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import FigureTable from '@/design/FigureTable.vue'
import { useRunWords } from '@/features/plan-runs/words'

import type { Report } from './shapes'
import { useReportWords } from './words'

const { report, before } = defineProps<{ report: Report; before?: Report | null }>()

const { t, n } = useI18n()
const { duration } = useRunWords()
const { percent, range } = useReportWords()

const verdicts = computed(() => {
  const hasFailures = report.overall.failed.count || before?.overall.failed.count
  return ['right', 'wrong', 'refused', ...(hasFailures ? (['failed'] as const) : [])] as const
})
const rows = computed(() =>
  [
    ...(['answerable', 'unanswerable'] as const).map((part) => ({
      name: t(`evaluation.report.${part}`),
      tally: report[part],
      was: before?.[part],
      isKind: false,
    })),
    ...Object.entries(report.kinds)
      .sort(([one], [other]) => one.localeCompare(other))
      .map(([name, tally]) => ({ name, tally, was: before?.kinds[name], isKind: true })),
  ].filter(({ tally }) => tally.questions),
)
</script>

<template>
  <section class="stack" :aria-label="t('evaluation.report.title')">
    <div class="card">
      <FigureTable :label="t('evaluation.report.title')">
        <thead>
          <tr>
            <th scope="col">{{ t('evaluation.questions.title') }}</th>
            <th v-for="verdict in verdicts" :key="verdict" scope="col">{{ t(`evaluation.verdicts.${verdict}`) }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="({ name, tally, was, isKind }, index) in rows" :key="index">
            <th scope="row">
              <span :class="isKind ? 'tag muted' : 'share'">{{ name }}</span>
              <p class="muted small">
                {{ t('evaluation.questions.count', { count: n(tally.questions) }, tally.questions) }}
              </p>
            </th>
            <td v-for="verdict in verdicts" :key="verdict">
              <template v-if="verdict === 'right' && tally === report.unanswerable">–</template>
              <template v-else>
                <span v-if="was && was[verdict].count !== tally[verdict].count" class="muted">{{
                  `${percent(was[verdict].share)} → `
                }}</span>
                <span class="share">{{ percent(tally[verdict].share) }}</span>
                <p class="muted small">{{ range(tally[verdict]) }}</p>
              </template>
            </td>
          </tr>
        </tbody>
      </FigureTable>
    </div>
    <p v-if="before?.latency && report.latency" class="muted small">
      {{
        t('evaluation.preview.latency', { from: duration(before.latency.p50Ms), to: duration(report.latency.p50Ms) })
      }}
    </p>
    <p class="muted small">{{ t('evaluation.report.uncertainty') }}</p>
  </section>
</template>

<style scoped>
section {
  gap: 8px;
}
.share {
  font-weight: 600;
}
td p {
  white-space: nowrap;
}
.tag {
  display: inline-block;
  overflow-wrap: anywhere;
  white-space: normal;
}
@media (max-width: 500px) {
  .card td,
  .card th + th {
    padding-inline-start: 0;
  }
}
</style>
