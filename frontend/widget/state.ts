import { computed, inject, type InjectionKey, ref, shallowReactive, shallowRef } from 'vue'

import { ApiError } from '@/api/error'
import type { PendingInput, RunEvent, Turn } from '@/api/types'
import { type Message, newMessage, reduce } from '@/features/portal/message'

import { Asker, type Listener } from './asker'
import { Connection, randomKey } from './connection'
import { tabMemory } from './memory'
import type { WidgetOptions } from './public'
import { textsIn } from './texts'
import { browserTools } from './tools'

const TURNS_RESTORED = 20
const NOTICE_MS = 8000

export interface Exchange {
  message: Message
  pending: PendingInput[]
  link: 'live' | 'reconnecting' | 'lost'
}

type State = ReturnType<typeof createState>
export const STATE: InjectionKey<State> = Symbol()
export const useWidget = () => inject(STATE)!

/** The conversation on screen. The API is not called until the widget is first shown. */
export function createState(url: string, options: WidgetOptions) {
  const { language, t } = textsIn(url, options.language)
  const { recall, remember } = tabMemory(options.widget)
  const { storage, cookies } = options
  const tools = { ...browserTools({ storage, cookies, notify }), ...options.tools }

  const isOpen = ref(false)
  const opening = shallowRef<{ name: string; maxQuestionLength: number }>()
  const exchanges = shallowRef<Exchange[]>([])
  const draft = ref('')
  const problem = ref('')
  const notification = ref('')
  const deciders = shallowReactive(new Map<string, (accept: boolean) => void>())
  const running = computed(() => exchanges.value.find(({ message, link }) => !message.outcome && link !== 'lost'))

  let connection: Connection
  let asker: Asker
  let visit = new AbortController()
  let loading: Promise<void> | undefined
  let noticeTimer: ReturnType<typeof setTimeout>

  function connect(visitorKey = randomKey()) {
    remember({ visitorKey })
    connection = new Connection({ ...options, url, language }, visitorKey)
    asker = new Asker(connection, { context: options.context, tools })
  }

  function show(shown: boolean) {
    isOpen.value = shown || !!options.target
    if (!options.target) remember({ isOpen: shown })
    if (isOpen.value) void load()
  }

  function load(): Promise<void> {
    const { signal } = visit
    return (loading ??= (async () => {
      problem.value = ''
      if (!connection) connect(recall().visitorKey)
      const opened = await connection.read<typeof opening.value>('/widget', { signal })
      await restore(signal)
      opening.value = opened
    })().catch((error) => {
      if (signal.aborted) return
      loading = undefined
      complain(error)
    }))
  }

  async function restore(signal: AbortSignal) {
    const { conversationId } = recall()
    if (!conversationId) return
    try {
      const query = { limit: String(TURNS_RESTORED) }
      const path = `/chat/conversations/${conversationId}/messages`
      const { items } = await connection.read<{ items: Turn[] }>(path, { query, signal })
      exchanges.value = items.reverse().map(restored)
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 404)) throw error
      remember({ conversationId: undefined })
    }
  }

  function restored({ runId, question, events, answer }: Turn): Exchange {
    const exchange = begin(runId, question)
    if (answer && !(answer.outcome === 'needs_input' && answer.pending?.length)) {
      exchange.message = [...events, { ...answer, type: 'final' as const }].reduce(reduce, exchange.message)
    } else {
      asker.abandon(answer?.pending ?? [])
      void resume(exchange)
    }
    return exchange
  }

  async function ask(question: string, dataSource?: string | null) {
    const { signal } = visit
    await load()
    if (signal.aborted || !question.trim()) return
    if (!opening.value || running.value) return void (draft.value ||= question)
    const exchange = begin('', question)
    exchanges.value = [...exchanges.value, exchange]
    problem.value = ''
    if (draft.value === question) draft.value = ''
    try {
      await asker.ask({ question, dataSource, conversationId: recall().conversationId }, listenerFor(exchange))
    } catch (error) {
      if (signal.aborted) return
      if (exchange.message.runId) return void (exchange.link = 'lost')
      exchanges.value = exchanges.value.filter((each) => each !== exchange)
      draft.value ||= question
      if (error instanceof ApiError && error.status === 404 && !dataSource) remember({ conversationId: undefined })
      complain(error)
    }
  }

  async function resume(exchange: Exchange) {
    const { runId, question } = exchange.message
    Object.assign(exchange, begin(runId, question))
    await asker.follow(runId, listenerFor(exchange)).catch(() => (exchange.link = 'lost'))
  }

  function listenerFor(exchange: Exchange): Listener {
    return {
      signal: visit.signal,
      onEvent(event: RunEvent) {
        if (event.type === 'meta') remember({ conversationId: event.conversationId })
        const message = event.type === 'meta' ? { ...exchange.message, runId: event.runId } : exchange.message
        Object.assign(exchange, { message: reduce(message, event), pending: [], link: 'live' })
      },
      onWaiting: (pending) => Object.assign(exchange, { pending, link: 'live' }),
      onReconnecting: () => (exchange.link = 'reconnecting'),
      confirm: ({ id }) => new Promise<boolean>((resolve) => deciders.set(id, resolve)),
    }
  }

  function decide(id: string, accept: boolean) {
    deciders.get(id)?.(accept)
    deciders.delete(id)
  }

  async function stop() {
    const runId = running.value?.message.runId
    if (runId) await asker.stop(runId).catch(complain)
  }

  function leave() {
    visit.abort()
    visit = new AbortController()
  }

  /** A run that is left behind is stopped, since nobody could come back to it. */
  function startOver() {
    void stop()
    leave()
    remember({ conversationId: undefined })
    exchanges.value = []
    problem.value = ''
  }

  function reset() {
    startOver()
    connect()
    draft.value = ''
    loading = opening.value = undefined
    if (isOpen.value) void load()
  }

  function notify(text: string) {
    notification.value = text.slice(0, 300)
    clearTimeout(noticeTimer)
    noticeTimer = setTimeout(() => (notification.value = ''), NOTICE_MS)
  }

  function complain(error: unknown) {
    console.warn('Citewell:', error instanceof ApiError ? error.detail : error)
    if (!(error instanceof ApiError)) {
      console.warn(`Citewell: if ${url} is up, see that the widget lists the origin ${location.origin}.`)
      problem.value = t('unreachable')
    } else if (error.status === 401) problem.value = t('signedOut')
    else if (error.status === 429) problem.value = t('rateLimited')
    else problem.value = error.detail ?? t('unreachable')
  }

  // On a phone the panel covers the page, which the visitor has just asked to see.
  if (options.target || (recall().isOpen && !matchMedia('(max-width: 520px)').matches)) show(true)

  const view = { options, language, t, isOpen, opening, exchanges, draft, problem, notification, deciders, running }
  return { ...view, show, load, ask, resume, decide, stop, startOver, reset, leave }
}

function begin(runId: string, question: string): Exchange {
  return shallowReactive({ message: newMessage(runId, question), pending: [], link: 'live' })
}
