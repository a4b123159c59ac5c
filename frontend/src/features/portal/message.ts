import type {
  Answer,
  Choice,
  Citation,
  ContextUse,
  EventOf,
  PendingInput,
  Rating,
  ResultTable,
  RunEvent,
  SentenceCheck,
} from '@/api/types'

export type ToolStep = EventOf<'tool-call'> & { progress?: string[]; result?: EventOf<'tool-result'> }
export type Step = EventOf<'stage' | 'thinking' | 'guard'> | ToolStep

const PROGRESS_LINES = 5

/** One question and as much of its answer as has arrived. */
export interface Message {
  runId: string
  question: string
  imageCount: number
  /** In the order that they began. */
  steps: Step[]
  text: string
  citations: Citation[]
  nearest: Citation[]
  checks: SentenceCheck[]
  table?: ResultTable
  choices: Choice[]
  /** Every call that a person was asked about, settled or not. */
  inputs: PendingInput[]
  context?: ContextUse
  notice?: string
  /** Absent while the run is going. Only `waiting` is not its end. */
  outcome?: Answer['outcome'] | 'waiting'
  error?: string
  /** Its reader has since lost access to what it drew on. */
  withheld?: boolean
  rating?: Rating
  /** The answer that this one is to replace. */
  replaces?: Message
  /** How a later try at this answer ended, if it gave nothing to replace it with. */
  failedRetry?: Pick<Message, 'outcome' | 'error'>
}

export function newMessage(runId: string, question: string, imageCount = 0): Message {
  return {
    runId,
    question,
    imageCount,
    steps: [],
    text: '',
    citations: [],
    nearest: [],
    checks: [],
    choices: [],
    inputs: [],
  }
}

export function reduce(before: Message, event: RunEvent): Message {
  if (before.outcome && !isWaiting(before)) return before
  const message = isWaiting(before) ? { ...before, outcome: undefined } : before
  switch (event.type) {
    case 'stage':
    case 'thinking':
    case 'tool-call':
    case 'tool-progress':
    case 'tool-result':
    case 'guard':
      return { ...message, steps: advance(message.steps, event) }
    case 'source': {
      const others = message.citations.filter(({ number }) => number !== event.citation.number)
      return { ...message, citations: [...others, event.citation].sort((one, other) => one.number - other.number) }
    }
    case 'table':
      return { ...message, table: event.table }
    case 'input-required':
      return { ...message, inputs: merged(message.inputs, [event.input]) }
    case 'token':
      return { ...message, text: message.text + event.text }
    case 'retract':
      return { ...message, text: '', citations: [], checks: [] }
    case 'check':
      return { ...message, checks: [...message.checks, event.check] }
    case 'context-update':
      return { ...message, context: { usedTokens: event.usedTokens, limitTokens: event.limitTokens } }
    case 'error':
      return { ...message, error: event.detail }
    case 'final':
      if (pauses(event))
        return {
          ...message,
          replaces: undefined,
          outcome: 'waiting',
          text: '',
          inputs: merged(message.inputs, event.pending!),
        }
      // The server, too, keeps the earlier answer.
      if (message.replaces && (event.outcome === 'stopped' || event.outcome === 'failed'))
        return { ...message.replaces, failedRetry: { outcome: event.outcome, error: message.error ?? event.answer } }
      return {
        ...message,
        replaces: undefined,
        outcome: event.outcome,
        text: event.answer,
        citations: event.citations,
        nearest: event.nearest,
        checks: event.checks ?? [],
        table: event.table ?? undefined,
        choices: event.choices ?? [],
        notice: event.notice ?? undefined,
      }
    case 'meta':
      return message
    default:
      // A tab left open across an upgrade may meet events that it does not know.
      event satisfies never
      return message
  }
}

export function isWaiting({ outcome }: Message): boolean {
  return outcome === 'waiting'
}

/** An answer that asks a question back needs input too, but its run has ended. */
export function pauses({ outcome, pending }: Answer): boolean {
  return outcome === 'needs_input' && !!pending?.length
}

export function isQuoted({ steps }: Message): boolean {
  return steps.some((step) => step.type === 'stage' && step.stage === 'read')
}

/** A query is cited by its source's name and its SQL, which the guard has written out in capitals. */
export function isQuery({ documentId, quote }: Citation): boolean {
  return !documentId && /^\(*(SELECT|WITH)\s/.test(quote)
}

/** Whether the text is a model's, and has not been through the check. */
export function isDraft(message: Message): boolean {
  const written = message.steps.some((step) => step.type === 'stage' && step.stage === 'write')
  return written && !isQuoted(message) && (!message.outcome || message.outcome === 'stopped')
}

function merged(known: PendingInput[], told: PendingInput[]): PendingInput[] {
  return [...new Map([...known, ...told].map((input) => [input.id, input])).values()]
}

export function advance(steps: Step[], event: Step | EventOf<'tool-progress' | 'tool-result'>): Step[] {
  const last = steps.at(-1)
  if (event.type === 'thinking' && last?.type === 'thinking')
    return steps.with(-1, { ...last, text: last.text + event.text })
  if (event.type === 'stage' && event.status !== 'started') {
    const at = steps.findIndex(
      (step) => step.type === 'stage' && step.stage === event.stage && step.status === 'started',
    )
    if (at >= 0) return steps.with(at, event)
  }
  if (event.type === 'tool-result' || event.type === 'tool-progress') {
    // Some models give every call the same id.
    const call = steps.find(
      (step): step is ToolStep => step.type === 'tool-call' && step.callId === event.callId && !step.result,
    )
    const news =
      event.type === 'tool-result'
        ? { result: event }
        : { progress: [...(call?.progress ?? []), event.text].slice(-PROGRESS_LINES) }
    return steps.map((step) => (step === call ? { ...call, ...news } : step))
  }
  return [...steps, event]
}
