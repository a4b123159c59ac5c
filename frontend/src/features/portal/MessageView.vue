<script setup lang="ts">
import { Check, Copy, SearchX } from '@lucide/vue'
import { refAutoReset } from '@vueuse/core'
import copyToClipboard from 'copy-to-clipboard'
import { NButton } from 'naive-ui'
import { computed } from 'vue'
import { useI18n } from 'vue-i18n'

import type { Citation } from '@/api/types'
import { usePlace } from '@/design/place'
import ProblemNote from '@/design/ProblemNote.vue'

import AnswerText from './AnswerText.vue'
import { useChat, type Connection } from './chat'
import CitationCard from './CitationCard.vue'
import type { Message } from './message'
import StageTrail from './StageTrail.vue'

const props = defineProps<{ message: Message; connection?: Connection; opened?: Citation }>()
defineEmits<{ open: [citation: Citation]; resume: []; retry: [] }>()

const { t } = useI18n()
const chat = useChat()
const place = usePlace()
const copied = refAutoReset(false, 2000)
const running = computed(() => !props.message.outcome && props.connection !== 'lost')
const notFound = computed(() => props.message.outcome === 'not_found')
const quoted = computed(() => props.message.stages.some(({ stage }) => stage === 'read'))
const passages = computed(() => (notFound.value ? props.message.nearest : props.message.citations))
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
  <article class="stack" :aria-label="message.question">
    <p class="question verbatim" dir="auto">{{ message.question }}</p>
    <StageTrail :question="message.question" :stages="message.stages" :running="running" />

    <div class="reply stack" aria-live="polite" :aria-busy="running">
      <ProblemNote
        v-if="message.outcome === 'failed'"
        :text="message.error || message.text || t('portal.message.failed')"
      >
        <NButton size="small" @click="$emit('retry')">{{ t('portal.message.askAgain') }}</NButton>
      </ProblemNote>
      <template v-else>
        <h2 v-if="notFound" class="row"><SearchX class="muted" />{{ t('portal.message.notFound') }}</h2>
        <AnswerText
          v-if="message.text"
          :text="message.text"
          :citations="message.citations"
          :quoted="quoted"
          @open="$emit('open', $event)"
        />
        <p v-if="message.outcome === 'stopped'" class="muted">{{ t('portal.message.stopped') }}</p>
      </template>
    </div>

    <p v-if="running && connection === 'reconnecting'" class="warning" role="status">
      {{ t('portal.message.reconnecting') }}
    </p>
    <ProblemNote v-if="!message.outcome && connection === 'lost'" :text="t('portal.message.lost')">
      <NButton size="small" @click="$emit('resume')">{{ t('portal.message.reconnect') }}</NButton>
    </ProblemNote>

    <section v-if="passages.length" class="passages stack" :aria-label="passagesTitle">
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

    <button v-if="message.outcome === 'answered'" class="copy row muted small" @click="copy">
      <component :is="copied ? Check : Copy" />
      <span aria-live="polite">{{ t(copied ? 'portal.message.copied' : 'portal.message.copy') }}</span>
    </button>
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
.reply {
  gap: 4px;
}
.passages {
  gap: 8px;
  margin-top: 4px;
}
.copy {
  justify-self: start;
  gap: 6px;
  min-height: 24px;
  border-radius: 4px;
}
.copy:hover {
  color: var(--text);
}
</style>
