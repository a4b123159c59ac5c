import { EventSourceParserStream } from 'eventsource-parser/stream'

import { ApiError } from '@/api/error'
import type { RunEvent } from '@/api/types'

type Body = ReadableStream<Uint8Array<ArrayBuffer>>

export interface RunSource<Event = RunEvent> {
  /** The stream that asking opened, if this page asked. */
  body?: Body
  /** The last event of an earlier stream, if the run has waited since. */
  after?: string
  resume: (lastEventId: string | undefined) => Promise<Body>
  signal: AbortSignal
  onEvent: (event: Event, id: string | undefined) => void
  onReconnecting: () => void
}

const RETRY_DELAYS_MS = [250, 500, 1000, 2000, 4000, 8000, 8000]
// The server pings every 10 seconds.
const SILENCE_MS = 35_000

/** Delivers each event of a run once, across dropped connections, until `final`. Throws if the run stays out of reach. */
export async function followRun<Event extends { type: string } = RunEvent>(source: RunSource<Event>): Promise<void> {
  const { after, resume, signal, onEvent, onReconnecting } = source
  let { body } = source
  let lastEventId = after
  let failures = 0
  while (!signal.aborted) {
    try {
      const stream = body ?? (await resume(lastEventId))
      const reader = stream
        .pipeThrough(new TextDecoderStream())
        .pipeThrough(failOnSilence())
        .pipeThrough(new EventSourceParserStream())
        .getReader()
      for (let next = await reader.read(); !next.done && !signal.aborted; next = await reader.read()) {
        const event = JSON.parse(next.value.data) as Event
        lastEventId = next.value.id ?? lastEventId
        failures = 0
        onEvent(event, lastEventId)
        if (event.type === 'final') return
      }
      throw new Error('The stream ended before its final event.')
    } catch (error) {
      if (signal.aborted) return
      const delay = RETRY_DELAYS_MS[failures++]
      if (delay === undefined || (error instanceof ApiError && error.status < 500)) throw error
      body = undefined
      onReconnecting()
      await new Promise((resolve) => setTimeout(resolve, delay))
    }
  }
}

/** A connection that dies with a change of network never closes by itself. */
function failOnSilence(): TransformStream<string, string> {
  let timer: ReturnType<typeof setTimeout>
  function wait(controller: TransformStreamDefaultController) {
    clearTimeout(timer)
    timer = setTimeout(() => controller.error(new Error('The stream fell silent.')), SILENCE_MS)
  }
  return new TransformStream({
    start: wait,
    transform(text, controller) {
      wait(controller)
      controller.enqueue(text)
    },
    flush: () => clearTimeout(timer),
  })
}
