import type { Answer, Citation, RunEvent, StageEvent } from '@/api/types'

/** One question and as much of its answer as has arrived. */
export interface Message {
  runId: string
  question: string
  /** The latest event of each stage, in the order that the stages began. */
  stages: StageEvent[]
  text: string
  citations: Citation[]
  nearest: Citation[]
  /** Absent while the run is going. */
  outcome?: Answer['outcome']
  error?: string
}

export function newMessage(runId: string, question: string): Message {
  return { runId, question, stages: [], text: '', citations: [], nearest: [] }
}

export function reduce(message: Message, event: RunEvent): Message {
  if (message.outcome) return message
  switch (event.type) {
    case 'stage':
      return { ...message, stages: upsert(message.stages, event, (known) => known.stage === event.stage) }
    case 'source': {
      const { citation } = event
      return { ...message, citations: upsert(message.citations, citation, (known) => known.number === citation.number) }
    }
    case 'token':
      return { ...message, text: message.text + event.text }
    case 'error':
      return { ...message, error: event.detail }
    case 'final':
      return {
        ...message,
        outcome: event.outcome,
        text: event.answer,
        citations: event.citations,
        nearest: event.nearest,
      }
    case 'meta':
      return message
    default:
      // A tab left open across an upgrade may meet events that it does not know.
      event satisfies never
      return message
  }
}

function upsert<Item>(items: Item[], item: Item, isSame: (known: Item) => boolean): Item[] {
  return items.some(isSame) ? items.map((known) => (isSame(known) ? item : known)) : [...items, item]
}
