import type { Answer, Choice, Citation, ContextUse, EventOf, ResultTable, RunEvent, SentenceCheck } from '@/api/types'

export type ToolStep = EventOf<'tool-call'> & { result?: EventOf<'tool-result'> }
export type Step = EventOf<'stage' | 'thinking' | 'guard'> | ToolStep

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
  context?: ContextUse
  notice?: string
  /** Absent while the run is going. */
  outcome?: Answer['outcome']
  error?: string
  /** Its reader has since lost access to what it drew on. */
  withheld?: boolean
  /** The answer that this one is to replace. */
  replaces?: Message
  /** How a later try at this answer ended, if it gave nothing to replace it with. */
  failedRetry?: Pick<Message, 'outcome' | 'error'>
}

export function newMessage(runId: string, question: string, imageCount = 0): Message {
  return { runId, question, imageCount, steps: [], text: '', citations: [], nearest: [], checks: [], choices: [] }
}

export function reduce(message: Message, event: RunEvent): Message {
  if (message.outcome) return message
  switch (event.type) {
    case 'stage':
    case 'thinking':
    case 'tool-call':
    case 'tool-result':
    case 'guard':
      return { ...message, steps: advance(message.steps, event) }
    case 'source': {
      const others = message.citations.filter(({ number }) => number !== event.citation.number)
      return { ...message, citations: [...others, event.citation].sort((one, other) => one.number - other.number) }
    }
    case 'table':
      return { ...message, table: event.table }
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

function advance(steps: Step[], event: Step | EventOf<'tool-result'>): Step[] {
  const last = steps.at(-1)
  if (event.type === 'thinking' && last?.type === 'thinking')
    return steps.with(-1, { ...last, text: last.text + event.text })
  if (event.type === 'stage' && event.status !== 'started') {
    const at = steps.findIndex(
      (step) => step.type === 'stage' && step.stage === event.stage && step.status === 'started',
    )
    if (at >= 0) return steps.with(at, event)
  }
  if (event.type === 'tool-result') {
    // Some models give every call the same id.
    const call = steps.find(
      (step): step is ToolStep => step.type === 'tool-call' && step.callId === event.callId && !step.result,
    )
    return steps.map((step) => (step === call ? { ...call, result: event } : step))
  }
  return [...steps, event]
}
