<script setup lang="ts">
import { CircleCheck, CircleX } from '@lucide/vue'
import { computed, nextTick, ref, shallowRef, useTemplateRef } from 'vue'
import { useI18n } from 'vue-i18n'

import { api, unwrap } from '@/api/client'
import type { ToolInfo, ToolTrialResult } from '@/api/types'
import ExactText from '@/design/ExactText.vue'
import FormDialog from '@/design/FormDialog.vue'
import SchemaForm from '@/features/forms/SchemaForm.vue'

import RefusedHost from './RefusedHost.vue'
import { useToolbox } from './toolbox'

const props = defineProps<{ tool: ToolInfo }>()

const { t, n } = useI18n()
const toolbox = useToolbox()
const result = shallowRef<ToolTrialResult>()
const unconfirmed = ref<string>()
const outcome = useTemplateRef('outcome')
const needsQuestion = computed(() => props.tool.name === 'query_business_data')
const service = computed(() => toolbox.services.find(({ id }) => id === props.tool.serviceId))

async function run(json: string, confirmed = false) {
  result.value = undefined
  result.value = await unwrap(
    api.POST('/api/admin/tools/{name}/try', {
      params: { path: { name: props.tool.name } },
      body: {},
      // As text, so that a long number keeps its digits.
      bodySerializer: () => `{"arguments":${json},"confirmed":${confirmed}}`,
    }),
  )
  await toolbox.reload()
  await nextTick()
  outcome.value?.scrollIntoView({ block: 'nearest' })
}

const start = (json: string) => (props.tool.risk === 'low' ? run(json) : (unconfirmed.value = json))
</script>

<template>
  <section class="stack" :aria-label="t('tools.trial.title')">
    <div>
      <h3>{{ t('tools.trial.title') }}</h3>
      <p class="muted">{{ t(needsQuestion ? 'tools.trial.builtIn' : 'tools.trial.lead') }}</p>
    </div>
    <RouterLink v-if="needsQuestion" :to="{ name: 'portal' }">{{ t('common.toPortal') }}</RouterLink>
    <template v-else>
      <RefusedHost v-if="service && !service.hostAllowed" :host="service.host" />
      <SchemaForm
        :schema="tool.parameters"
        :label="t('portal.steps.arguments')"
        :submit-label="t('tools.trial.run')"
        :action="start"
      />
    </template>
    <div ref="outcome" class="outcome stack" aria-live="polite">
      <template v-if="result">
        <p class="row" :class="{ danger: !result.ok }">
          <component :is="result.ok ? CircleCheck : CircleX" />{{
            t(result.ok ? 'tools.trial.ok' : 'tools.trial.failed', {
              time: n(result.durationMs, { style: 'unit', unit: 'millisecond' }),
            })
          }}
        </p>
        <ExactText :label="t('portal.steps.result')" :text="result.text" />
      </template>
    </div>
    <FormDialog
      v-if="unconfirmed"
      :title="t('tools.trial.confirmTitle', { name: tool.name })"
      :submit-label="t('approvals.confirmation.accept')"
      :action="() => run(unconfirmed!, true)"
      @close="unconfirmed = undefined"
    >
      <p>{{ t('tools.trial.confirmText') }}</p>
      <ExactText whole :label="t('approvals.arguments')" :text="unconfirmed" />
    </FormDialog>
  </section>
</template>

<style scoped>
section {
  padding-top: 20px;
  border-top: 1px solid var(--line);
}
.outcome {
  gap: 8px;
}
</style>
