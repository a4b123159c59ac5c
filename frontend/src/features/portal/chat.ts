import { useIntervalFn } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, ref, shallowReactive, shallowRef } from 'vue'

import { api, ApiError, unwrap } from '@/api/client'
import type { Citation, Question, Rating, RunEvent, SourceState, Turn } from '@/api/types'

import { useConversations } from './conversations'
import { isWaiting, newMessage, pauses, reduce, type Message } from './message'
import { followRun } from './stream'

const PAGE_SIZE = 20
const WAITING_POLL_MS = 3000

export type Connection = 'live' | 'reconnecting' | 'lost'
/** Where to look for an answer. When it is empty, the server decides. */
export type Target = Pick<Question, 'dataSource' | 'lookIn'>
type Scope = Target & Pick<Question, 'collections'>

/** The conversation on screen. */
export const useChat = defineStore('chat', () => {
  const conversations = useConversations()
  const conversationId = ref<string>()
  const messages = shallowRef<Message[]>([])
  const earlierCount = ref(0)
  const loading = ref(false)
  const error = shallowRef<unknown>()
  const connections = ref<Record<string, Connection>>({})
  const running = computed(() =>
    messages.value.findLast(({ outcome, runId }) => !outcome && connections.value[runId] !== 'lost'),
  )
  const context = computed(() => messages.value.findLast((message) => message.context)?.context)
  // What the viewer has found out since the citations arrived.
  const sources = shallowReactive(new WeakMap<Citation, SourceState>())
  // Leaving a conversation drops its requests. Its runs go on in the server.
  let visit = new AbortController()
  // By run, the last event of each that waits and is not being followed.
  const paused = new Map<string, string | undefined>()

  // A waiting run holds no connection, so nothing else tells of a decision made elsewhere.
  useIntervalFn(() => document.hidden || [...paused.keys()].forEach(goOn), WAITING_POLL_MS)

  async function open(id: string | undefined) {
    visit.abort()
    const { signal } = (visit = new AbortController())
    conversationId.value = id
    messages.value = []
    connections.value = {}
    paused.clear()
    earlierCount.value = 0
    error.value = undefined
    loading.value = id !== undefined
    if (id === undefined) return
    try {
      await loadEarlier()
    } catch (failure) {
      if (!signal.aborted) error.value = failure
    } finally {
      if (!signal.aborted) loading.value = false
    }
  }

  async function loadEarlier() {
    const { items, total } = await unwrap(
      api.GET('/api/chat/conversations/{id}/messages', {
        params: {
          path: { id: conversationId.value! },
          query: { limit: PAGE_SIZE, offset: messages.value.length },
        },
        signal: visit.signal,
      }),
    )
    // Questions asked in another tab shift the pages.
    const earlier = items.filter((turn) => !messages.value.some(({ runId }) => runId === turn.runId)).reverse()
    messages.value = [...earlier.map(restore), ...messages.value]
    earlierCount.value = earlier.length ? total - messages.value.length : 0
    for (const turn of earlier) if (!turn.answer || pauses(turn.answer)) void resume(turn.runId)
  }

  const ask = (question: string, scope: Scope, images: string[]) =>
    start({ question, ...scope, images: images.length ? images : undefined }, images.length)

  /** The new answer takes the place of the old one. */
  const regenerate = ({ runId, question, imageCount }: Message, scope: Scope) =>
    start({ question, ...scope, regenerate: runId }, imageCount)

  /** Resolves once the server has taken the question; the answer goes on arriving. */
  async function start(asked: Question & { question: string }, imageCount: number) {
    const { signal } = visit
    const body = await unwrap(
      api.POST('/api/chat/stream', {
        body: {
          ...asked,
          canWait: true,
          conversationId: conversationId.value,
          collections: asked.collections?.length ? asked.collections : undefined,
        },
        parseAs: 'stream',
        signal,
      }),
    )
    await new Promise<void>((accepted, refused) => {
      let runId: string | undefined
      followRun({
        body,
        signal,
        // Without a run's id there is nothing to resume, so the send has failed.
        resume: (lastEventId) => openEvents(runId!, lastEventId, signal),
        onReconnecting() {
          if (!runId) throw new Error('The stream ended before its first event.')
          connections.value[runId] = 'reconnecting'
        },
        onEvent(event, id) {
          if (event.type === 'meta' && !runId) {
            runId = event.runId
            conversationId.value = event.conversationId
            const replaces = messages.value.find((message) => message.runId === asked.regenerate)
            const kept = messages.value.filter((message) => message !== replaces)
            messages.value = [...kept, { ...newMessage(event.runId, asked.question, imageCount), replaces }]
            void conversations.reload()
            accepted()
          }
          if (runId) apply(runId, event, id)
        },
      }).then(accepted, (failure) => (runId ? (connections.value[runId] = 'lost') : refused(failure)))
    })
  }

  /** Replays a run from its first event, and follows it to the end. */
  async function resume(runId: string) {
    paused.delete(runId)
    update(runId, ({ question, imageCount, replaces }) => ({ ...newMessage(runId, question, imageCount), replaces }))
    connections.value[runId] = 'live'
    await follow(runId).catch(() => (connections.value[runId] = 'lost'))
  }

  /** Looks whether a waiting run has gone on, and if so follows it. */
  async function goOn(runId: string) {
    const after = paused.get(runId)
    if (!paused.delete(runId)) return
    await follow(runId, after).catch((failure) => {
      const stillWaits = messages.value.some((message) => message.runId === runId && isWaiting(message))
      // A wait outlasts a restart of the server.
      if (stillWaits && !(failure instanceof ApiError && failure.status < 500)) paused.set(runId, after)
      else connections.value[runId] = 'lost'
    })
  }

  function follow(runId: string, after?: string) {
    const { signal } = visit
    return followRun({
      signal,
      after,
      resume: (lastEventId) => openEvents(runId, lastEventId, signal),
      onReconnecting: () => (connections.value[runId] = 'reconnecting'),
      onEvent: (event, id) => apply(runId, event, id),
    })
  }

  async function stop(runId = running.value?.runId) {
    if (!runId) return
    await unwrap(api.POST('/api/chat/runs/{id}/stop', { params: { path: { id: runId } } }))
    void goOn(runId)
  }

  /** Without a rating, takes it back. */
  async function rate(runId: string, rating: Rating | undefined) {
    const body = rating ?? { thumb: null, comment: '' }
    await unwrap(api.POST('/api/chat/runs/{id}/rating', { params: { path: { id: runId } }, body }))
    update(runId, (message) => ({ ...message, rating }))
  }

  /** Without a `liveVersion`, the document has gone. */
  function noteSource(documentId: string, liveVersion: number | undefined) {
    for (const citation of messages.value.flatMap(({ citations, nearest }) => [...citations, ...nearest])) {
      if (citation.documentId !== documentId) continue
      sources.set(citation, liveVersion === citation.version ? 'current' : liveVersion ? 'changed' : 'gone')
    }
  }

  function sourceOf(citation: Citation): SourceState {
    return sources.get(citation) ?? citation.source ?? 'current'
  }

  function apply(runId: string, event: RunEvent, eventId: string | undefined) {
    connections.value[runId] = 'live'
    if (event.type === 'final' && pauses(event)) paused.set(runId, eventId)
    update(runId, (message) => reduce(message, event))
  }

  function update(runId: string, change: (message: Message) => Message) {
    messages.value = messages.value.map((message) => (message.runId === runId ? change(message) : message))
  }

  return {
    conversationId,
    messages,
    earlierCount,
    loading,
    error,
    connections,
    running,
    context,
    open,
    loadEarlier,
    ask,
    regenerate,
    resume,
    goOn,
    stop,
    rate,
    noteSource,
    sourceOf,
  }
})

function restore({ runId, question, imageCount, events, answer, withheld, rating }: Turn): Message {
  const asked = { ...newMessage(runId, question, imageCount), withheld, rating: rating ?? undefined }
  const message = events.reduce<Message>(reduce, asked)
  return answer ? reduce(message, { ...answer, type: 'final' }) : message
}

function openEvents(runId: string, lastEventId: string | undefined, signal: AbortSignal) {
  return unwrap(
    api.GET('/api/chat/runs/{id}/events', {
      params: { path: { id: runId } },
      headers: { 'Last-Event-ID': lastEventId },
      parseAs: 'stream',
      signal,
    }),
  )
}
