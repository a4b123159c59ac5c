<script setup lang="ts">
import { Lock } from '@lucide/vue'
import { useMediaQuery } from '@vueuse/core'
import { NButton } from 'naive-ui'
import { computed, shallowRef } from 'vue'
import { useI18n } from 'vue-i18n'
import { useRoute, useRouter } from 'vue-router'

import { useErrorText } from '@/api/requests'
import type { Citation } from '@/api/types'
import PageFrame from '@/design/PageFrame.vue'
import ProblemNote from '@/design/ProblemNote.vue'
import SourceText from '@/features/portal/SourceText.vue'
import DocumentViewer from '@/features/viewer/DocumentViewer.vue'

import BackLink from './BackLink.vue'
import CitedOutput from './CitedOutput.vue'
import { useFollowedRun } from './following'
import NotLoaded from './NotLoaded.vue'
import { walk } from './record'
import RunActions from './RunActions.vue'
import StatusMark from './StatusMark.vue'
import StepPanel from './StepPanel.vue'
import StepTree from './StepTree.vue'
import ValueView from './ValueView.vue'
import { useRunWords } from './words'

const props = defineProps<{ id: string }>()

const { t, n } = useI18n()
const route = useRoute()
const router = useRouter()
const errorText = useErrorText()
const { when, duration, tokens } = useRunWords()
const { followed, error, reconnecting, refresh } = useFollowedRun(props.id)
const docked = useMediaQuery('(min-width: 1180px)')
const opened = shallowRef<Citation>()
const run = computed(() => followed.value?.run)
const chosen = computed(() => walk(run.value?.steps ?? []).find(({ path }) => path === route.query.step))
const summary = computed(() => {
  const { steps, completed, failed, notFound } = run.value!.summary
  return [
    t('planRuns.run.progress', { completed: n(completed), steps: n(steps) }),
    failed && t('planRuns.run.failed', { count: n(failed) }),
    notFound && t('planRuns.run.notFound', { count: n(notFound) }),
    run.value!.times.endedAt && duration(run.value!.times.durationMs),
    tokens(run.value!.tokens),
  ]
    .filter(Boolean)
    .join(' · ')
})

function choose(path?: string) {
  opened.value = undefined
  void router.replace({ query: path && path !== chosen.value?.path ? { step: path } : {} })
}
</script>

<template>
  <NotLoaded v-if="!followed || !run" what="run" :error @retry="refresh" />
  <div v-else class="run">
    <div class="scroller grow">
      <PageFrame
        :title="run.plan.name"
        :lead="t('planRuns.run.lead', { time: when(run.createdAt), version: run.version })"
      >
        <template #before><BackLink list="history" /></template>
        <template #actions><RunActions :run @changed="refresh" /></template>

        <p class="summary row">
          <StatusMark role="status" :status="run.status" /><span class="muted">{{ summary }}</span>
        </p>
        <p v-if="reconnecting" class="warning" role="status">{{ t('planRuns.run.reconnecting') }}</p>
        <ProblemNote v-if="error" :text="errorText(error)">
          <NButton size="small" @click="refresh">{{ t('common.retry') }}</NButton>
        </ProblemNote>
        <ProblemNote :text="run.error ?? undefined" />
        <p v-if="run.withheld" class="row" role="note"><Lock class="muted" />{{ t('planRuns.run.withheld') }}</p>
        <ValueView :label="t('planRuns.step.input.plan')" :value="run.parameters" />

        <StepTree
          class="tree card"
          :label="t('planRuns.run.steps')"
          :steps="run.steps"
          above=""
          :asked="followed.asked"
          :chosen="chosen?.path"
          @choose="choose"
          @settled="refresh"
        />

        <section v-if="run.result" class="stack" :aria-label="t('planRuns.run.result')">
          <h2>{{ t('planRuns.result') }}</h2>
          <CitedOutput
            :text="run.result.text"
            :citations="run.result.citations"
            :table="run.result.table"
            :run-id="id"
            :opened
            @open="opened = $event"
          >
            <ValueView v-if="run.result.value !== null" :label="t('planRuns.value')" :value="run.result.value" />
          </CitedOutput>
        </section>
      </PageFrame>
    </div>
    <StepPanel
      v-if="chosen"
      :key="chosen.path"
      :step="chosen.step"
      :docked
      :opened
      @open="opened = $event"
      @close="choose()"
    />
    <DocumentViewer
      v-if="opened?.documentId"
      :key="`${opened.chunkId} ${opened.quote}`"
      :label="t('portal.passage.label')"
      :document-id="opened.documentId"
      :name="opened.document"
      :docked="docked && !chosen"
      :citation="opened"
      evidence
      @close="opened = undefined"
    />
    <SourceText v-else-if="opened" :citation="opened" :docked="docked && !chosen" @close="opened = undefined" />
  </div>
</template>

<style scoped>
.run {
  display: flex;
  height: 100%;
}
.scroller {
  position: relative;
  overflow-y: auto;
}
.summary {
  flex-wrap: wrap;
  gap: 4px 12px;
}
.tree {
  padding: 8px;
}
</style>
