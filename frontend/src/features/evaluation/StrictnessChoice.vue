<script setup lang="ts">
import { NButton, useMessage } from 'naive-ui'
import { computed, defineAsyncComponent, h, ref } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import { useLoaded, useSubmission } from '@/api/requests'
import FormCard from '@/design/FormCard.vue'
import FormField from '@/design/FormField.vue'
import LoadState from '@/design/LoadState.vue'
import ProblemNote from '@/design/ProblemNote.vue'

const COUNTS = ['right', 'wrong', 'missed'] as const

/** `id` is the run's. */
const { id } = defineProps<{ id: string }>()

const { t, n } = useI18n()
const toast = useMessage()
const CurvePlot = defineAsyncComponent({
  loader: () => import('./CurvePlot.vue'),
  loadingComponent: LoadState,
  errorComponent: () => h(ProblemNote, { text: t('results.chart.failed') }),
})
const own = ref(0)
const chosen = ref(0)
const saved = ref(0)
const {
  data: curve,
  error,
  reload,
} = useLoaded(async () => {
  const [curve, settings] = await Promise.all([
    unwrap(api.GET('/api/admin/evaluation/runs/{id}/curve', { params: { path: { id } } })),
    unwrap(api.GET('/api/admin/settings')),
  ])
  saved.value = settings.answerThreshold!
  chosen.value = own.value = curve.points.findIndex(({ threshold }) => threshold === curve.threshold)
  return curve
})
const point = computed(() => curve.value!.points[chosen.value]!)
// The slider runs the way of the plot, and the points the other way.
const mirrored = (place: number) => curve.value!.points.length - 1 - place
const leniency = computed({ get: () => mirrored(chosen.value), set: (place) => (chosen.value = mirrored(place)) })
const exact = (threshold: number) => n(threshold, { maximumSignificantDigits: 15 })
const gain = (count: (typeof COUNTS)[number]) => point.value[count] - curve.value!.points[own.value]![count]

const { busy, problem, submit } = useSubmission(async () => {
  const { threshold } = point.value
  await unwrap(api.PATCH('/api/admin/settings', { body: { answerThreshold: threshold } }))
  saved.value = threshold
  toast.success(t('evaluation.curve.applied', { threshold: exact(threshold) }))
})
</script>

<template>
  <LoadState v-if="!curve" :error @retry="reload" />
  <p v-else-if="curve.points.length < 2" class="muted">
    {{ t(curve.points.length ? 'evaluation.curve.flat' : 'evaluation.curve.written') }}
  </p>
  <FormCard v-else :title="t('evaluation.curve.title')" :lead="t('evaluation.curve.lead')" :problem @submit="submit">
    <div class="choice">
      <div class="plot" role="img" :aria-label="t('evaluation.curve.plot')">
        <CurvePlot v-model="chosen" :curve :own />
      </div>
      <div class="controls stack">
        <FormField v-slot="{ input }" :label="t('evaluation.curve.threshold', { threshold: exact(point.threshold) })">
          <input
            v-model.number="leniency"
            v-bind="input"
            type="range"
            :max="curve.points.length - 1"
            :aria-valuetext="exact(point.threshold)"
          />
          <p class="ends row muted small">
            <span>{{ t('evaluation.curve.strict') }}</span><span>{{ t('evaluation.curve.lenient') }}</span>
          </p>
        </FormField>
        <dl class="divided" aria-live="polite">
          <div v-for="count in COUNTS" :key="count" class="row">
            <dt class="grow">{{ t(`evaluation.curve.counts.${count}`) }}</dt>
            <dd v-if="gain(count)" class="tag" :class="gain(count) > 0 === (count === 'right') ? 'better' : 'danger'">
              {{ n(gain(count), { signDisplay: 'always' }) }}
            </dd>
            <dd class="count">{{ n(point[count]) }}</dd>
          </div>
        </dl>
        <p class="muted small">{{ t('evaluation.curve.caution', { count: n(curve.questions) }, curve.questions) }}</p>
      </div>
    </div>
    <template #footer>
      <span class="saved muted small">{{ t('evaluation.curve.saved', { threshold: exact(saved) }) }}</span>
      <NButton type="primary" attr-type="submit" :loading="busy" :disabled="point.threshold === saved">{{
        t('evaluation.curve.apply')
      }}</NButton>
    </template>
  </FormCard>
</template>

<style scoped>
.choice {
  display: flex;
  flex-wrap: wrap;
  gap: 16px 32px;
}
.plot {
  flex: 2 1 380px;
  min-width: 0;
  height: 300px;
}
.controls {
  flex: 1 1 240px;
}
input {
  margin: 0;
  accent-color: var(--accent);
}
.ends {
  justify-content: space-between;
}
dl,
dd {
  margin: 0;
}
dl .row {
  padding-block: 8px;
}
.count {
  min-width: 2ch;
  font-weight: 600;
  font-variant-numeric: tabular-nums;
  text-align: end;
}
.better {
  color: var(--accent-strong);
}
.saved {
  flex: 1 1 auto;
}
</style>
