<script setup lang="ts">
import { Check, CircleStop, Copy, Info, Lock, PencilLine, RefreshCw, SearchX } from '@lucide/vue'
import { refAutoReset } from '@vueuse/core'
import copyToClipboard from 'copy-to-clipboard'
import { NButton, NImage } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import { useAttempt } from '@/api/requests'
import type { Choice, Citation } from '@/api/types'
import { appPath, BASE_PATH } from '@/basePath'
import { usePlace } from '@/design/place'
import ProblemNote from '@/design/ProblemNote.vue'
import AddToSet from '@/features/evaluation/AddToSet.vue'
import { linkedRuns } from '@/features/plan-runs/mentions'
import TurnRun from '@/features/plan-runs/TurnRun.vue'
import ResultView from '@/features/results/ResultView.vue'

import AnswerRating from './AnswerRating.vue'
import AnswerText from './AnswerText.vue'
import { useChat, type Connection } from './chat'
import CheckSummary from './CheckSummary.vue'
import ChoiceList from './ChoiceList.vue'
import CitationCard from './CitationCard.vue'
import { isDraft, isQuoted, isWaiting, type Message } from './message'
import MessageInput from './MessageInput.vue'
import StepTrail from './StepTrail.vue'

const NO_CHECKS: Message['checks'] = []

const props = defineProps<{
  message: Message
  connection?: Connection
  opened?: Citation
  latest: boolean
  occupied: boolean
}>()
defineEmits<{ open: [citation: Citation]; choose: [choice: Choice]; resume: []; retry: []; regenerate: [] }>()

const { t } = useI18n()
const chat = useChat()
const attempt = useAttempt()
const place = usePlace()
const copied = refAutoReset(false, 2000)
const running = computed(() => !props.message.outcome && props.connection !== 'lost')
const waiting = computed(() => isWaiting(props.message))
const notFound = computed(() => props.message.outcome === 'not_found')
const draft = computed(() => isDraft(props.message))
// What a check said of a rejected draft has no place in the reply that replaced it.
const checks = computed(() => (props.message.outcome === 'answered' ? props.message.checks : NO_CHECKS))
const regenerable = computed(
  () => props.latest && !!props.message.outcome && !waiting.value && props.message.outcome !== 'failed',
)
const ratable = computed(() => !props.message.withheld && (props.message.outcome === 'answered' || notFound.value))
const passages = computed(() => (notFound.value ? props.message.nearest : props.message.citations))
const question = computed(() => props.message.question || t('portal.images.defaultQuestion', props.message.imageCount))
const planRuns = computed(() =>
  props.message.outcome ? linkedRuns(props.message.text, location.origin + BASE_PATH) : [],
)
const passagesTitle = computed(() => t(notFound.value ? 'portal.message.nearest' : 'portal.message.sources'))

function copy() {
  const { text, citations } = props.message
  const sources = citations.map((source) =>
    [`[${source.number}] ${source.document}`, place(source)].filter(Boolean).join(' · '),
  )
  // Unlike navigator.clipboard, this also works on plain http.
  copied.value = copyToClipboard([text, sources.join('\n')].join('\n\n').trim(), { format: 'text/plain' })
}
</script>

<template>
  <article class="stack" :aria-label="question">
    <div v-if="message.imageCount" class="images">
      <NImage
        v-for="number in message.imageCount"
        :key="number"
        :src="appPath(`/api/chat/runs/${message.runId}/images/${number}`)"
        :alt="t('portal.images.numbered', { number })"
        :show-toolbar="false"
        height="112"
        object-fit="cover"
      />
    </div>
    <p class="question verbatim" dir="auto">{{ question }}</p>
    <StepTrail :question="question" :steps="message.steps" :running="running" :answering="!!message.text" />
    <MessageInput
      v-for="input in message.inputs"
      :key="input.id"
      :input
      :outcome="message.outcome"
      @settled="chat.goOn(message.runId)"
    />
    <p v-if="message.notice" class="notice row" role="note"><Info class="warning" />{{ message.notice }}</p>

    <div class="reply stack" aria-live="polite" :aria-busy="running">
      <ProblemNote
        v-if="message.outcome === 'failed'"
        :text="message.error || message.text || t('portal.message.failed')"
      >
        <NButton size="small" @click="$emit('retry')">{{ t('portal.message.askAgain') }}</NButton>
      </ProblemNote>
      <template v-else>
        <h2 v-if="message.withheld" class="row"><Lock class="muted" />{{ t('portal.message.withheld') }}</h2>
        <h2 v-else-if="notFound" class="row"><SearchX class="muted" />{{ t('portal.message.notFound') }}</h2>
        <AnswerText
          v-if="message.text"
          :text="message.text"
          :citations="message.citations"
          :checks="checks"
          :quoted="isQuoted(message)"
          :draft="draft"
          @open="$emit('open', $event)"
        />
        <CheckSummary v-if="checks.length" class="standing" :checks="checks" />
        <p v-else-if="draft && message.text" class="standing row muted">
          <PencilLine />{{ t(message.outcome ? 'portal.check.never' : 'portal.check.notYet') }}
        </p>
        <p v-if="message.outcome === 'stopped'" class="muted">{{ t('portal.message.stopped') }}</p>
      </template>
    </div>

    <TurnRun v-for="id in planRuns" :id :key="id" :opened @open="$emit('open', $event)" />
    <ChoiceList
      v-if="message.choices.length"
      :choices="message.choices"
      :disabled="occupied"
      @choose="$emit('choose', $event)"
    />
    <ResultView
      v-if="message.table"
      :table="message.table"
      :run-id="waiting ? undefined : message.outcome && message.runId"
    />

    <p v-if="message.failedRetry?.outcome === 'stopped'" class="muted" role="status">
      {{ t('portal.message.retryStopped') }}
    </p>
    <ProblemNote
      v-else-if="message.failedRetry && message.outcome !== 'failed'"
      :text="t('portal.message.retryFailed', { reason: message.failedRetry.error })"
    />
    <p v-if="(running || waiting) && connection === 'reconnecting'" class="warning" role="status">
      {{ t('portal.message.reconnecting') }}
    </p>
    <ProblemNote v-if="(!message.outcome || waiting) && connection === 'lost'" :text="t('portal.message.lost')">
      <NButton size="small" @click="$emit('resume')">{{ t('portal.message.reconnect') }}</NButton>
    </ProblemNote>

    <section v-if="passages.length && !draft && !waiting" class="passages stack" :aria-label="passagesTitle">
      <h3 class="eyebrow">{{ passagesTitle }}</h3>
      <CitationCard
        v-for="citation in passages"
        :key="citation.number"
        :citation="citation"
        :source="chat.sourceOf(citation)"
        :numbered="!notFound"
        :active="citation === opened"
        @click="$emit('open', citation)"
      />
    </section>

    <div v-if="waiting" class="actions row muted small">
      <button class="row" @click="attempt(() => chat.stop(message.runId))">
        <CircleStop />{{ t('portal.message.stopWaiting') }}
      </button>
    </div>
    <div v-if="ratable || regenerable" class="actions row muted small">
      <button v-if="message.outcome === 'answered'" class="row" @click="copy">
        <component :is="copied ? Check : Copy" />
        <span aria-live="polite">{{ t(copied ? 'portal.message.copied' : 'portal.message.copy') }}</span>
      </button>
      <button v-if="regenerable" class="row" @click="$emit('regenerate')">
        <RefreshCw />{{ t('portal.message.regenerate') }}
      </button>
      <AnswerRating v-if="ratable" :run-id="message.runId" :rating="message.rating" />
      <AddToSet :message />
    </div>
  </article>
</template>

<style scoped>
.question {
  justify-self: end;
  max-width: 85%;
  padding: 10px 16px;
  border-radius: 18px 18px 4px;
  background: var(--hover);
  font-size: var(--text-md);
}
.images {
  display: flex;
  flex-wrap: wrap;
  justify-content: end;
  gap: 8px;
  margin-bottom: -8px;
}
.images :deep(img) {
  max-width: min(240px, 42vw);
  border: 1px solid var(--line);
  border-radius: var(--radius);
}
.notice {
  padding: 10px 12px;
  border-radius: 8px;
  background: color-mix(in srgb, var(--warning) 10%, var(--page));
}
.standing {
  margin-top: 10px;
}
.reply {
  gap: 4px;
}
.passages {
  gap: 8px;
  margin-top: 4px;
}
.actions {
  flex-wrap: wrap;
  gap: 4px 20px;
}
.actions :deep(button.row) {
  gap: 6px;
  min-height: 24px;
  border-radius: 4px;
}
.actions :deep(button.row:hover) {
  color: var(--text);
}
</style>
