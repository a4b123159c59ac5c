<script setup lang="ts">
import { Check, SearchX, X } from '@lucide/vue'
import { computed, h, nextTick, ref, useTemplateRef } from 'vue'

import { isDraft, isQuoted } from '@/features/portal/message'

import { renderMarkdown } from '../markdown'
import { type Exchange, useWidget } from '../state'
import InputCard from './InputCard.vue'
import ResultRows from './ResultRows.vue'
import SourceItem from './SourceItem.vue'

const OWN_TOOLS = ['search_knowledge', 'query_business_data', 'read_document']

const { exchange } = defineProps<{ exchange: Exchange }>()
const emit = defineEmits<{ acted: [] }>()

const { t, ask, resume, running } = useWidget()
const message = computed(() => exchange.message)
const sources = computed(() => (message.value.citations.length ? message.value.citations : message.value.nearest))
const cards = computed(() => exchange.pending.filter(({ kind }) => kind !== 'client'))
const calls = computed(() =>
  message.value.steps.flatMap((step) => (step.type === 'tool-call' && !OWN_TOOLS.includes(step.name) ? step : [])),
)
const activity = computed(() => {
  const stage = message.value.steps.findLast((step) => step.type === 'stage')?.stage
  if (exchange.link === 'reconnecting') return t('reconnecting')
  return t(stage === 'check' ? 'checking' : stage === 'write' || stage === 'read' ? 'writing' : 'searching')
})
const opened = ref<number>()
const list = useTemplateRef('list')

const AnswerText = () => renderMarkdown(message.value.text, { marker, quoted: isQuoted(message.value) })

function marker(number: number) {
  const citation = message.value.citations.find((each) => each.number === number)
  if (!citation) return
  const label = t('marker', { number, document: citation.document })
  return h('button', { class: 'marker', 'aria-label': label, onClick: () => reveal(number) }, number)
}

async function reveal(number: number) {
  opened.value = number
  await nextTick()
  const item = list.value?.querySelector('.opened')
  item?.querySelector('button')?.focus({ preventScroll: true })
  item?.scrollIntoView({ block: 'nearest' })
}

function act(action: () => unknown) {
  action()
  emit('acted')
}
</script>

<template>
  <article class="exchange">
    <p class="question" dir="auto">{{ message.question }}</p>
    <template v-for="(call, at) in calls" :key="at">
      <p v-if="call.result" class="line" :class="{ danger: !call.result.ok }">
        <component :is="call.result.ok ? Check : X" />{{ t(call.result.ok ? 'used' : 'notUsed', { name: call.name }) }}
      </p>
    </template>
    <p v-if="message.outcome === 'not_found'" class="line warning"><SearchX />{{ t('notFound') }}</p>
    <div v-if="message.text" class="answer" dir="auto" :aria-busy="!message.outcome"><AnswerText /></div>
    <p v-if="message.text && isDraft(message)" class="line">{{ t('draft') }}</p>
    <p v-if="message.notice" class="line">{{ message.notice }}</p>
    <ResultRows v-if="message.table" :table="message.table" />
    <InputCard v-for="input in cards" :key="input.id" :input @acted="emit('acted')" />
    <button
      v-for="choice in message.choices"
      :key="choice.label"
      class="choice"
      :disabled="!!running"
      @click="act(() => ask(choice.question, choice.dataSource))"
    >
      {{ choice.label }}
    </button>
    <div v-if="sources.length" ref="list" class="sources">
      <h3>{{ t(message.citations.length ? 'sources' : 'nearest') }}</h3>
      <SourceItem
        v-for="citation in sources"
        :key="citation.number"
        :citation
        :opened="opened === citation.number"
        @toggle="opened === citation.number ? (opened = undefined) : reveal(citation.number)"
      />
    </div>
    <p v-if="message.outcome === 'stopped'" class="line">{{ t('stopped') }}</p>
    <p v-else-if="message.outcome === 'failed'" class="line danger">
      {{ t('failed') }}
      <button class="plain" :disabled="!!running" @click="act(() => ask(message.question))">{{ t('retry') }}</button>
    </p>
    <p v-else-if="exchange.link === 'lost'" class="line danger">
      {{ t('lost') }}
      <button class="plain" @click="act(() => resume(exchange))">{{ t('reconnect') }}</button>
    </p>
    <p v-else-if="!message.outcome && (!cards.length || exchange.link !== 'live')" class="line">
      <span class="spinner" />{{ activity }}
    </p>
  </article>
</template>
