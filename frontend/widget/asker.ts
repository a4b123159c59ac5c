import { ApiError } from '@/api/error'
import type { EventOf, PendingInput, Question, RunEvent } from '@/api/types'
import { followRun, type RunSource } from '@/features/portal/stream'

import type { Connection } from './connection'
import type { ClientOptions } from './public'
import { runTool, toolSpecs, type Verdict } from './tools'

const LONGEST_CONTEXT = 8000
const FIRST_PAUSE_MS = 500
const LONGEST_PAUSE_MS = 5000

type Final = EventOf<'final'>

export interface Listener {
  signal: AbortSignal
  /** Gets only the `final` that ends the run. */
  onEvent: (event: RunEvent) => void
  onWaiting?: (pending: PendingInput[]) => void
  onReconnecting?: () => void
  confirm: (input: PendingInput) => boolean | Promise<boolean>
}

/** Takes a question through broken streams, the page's tools, confirmations and approvals, to its answer. */
export class Asker {
  /** Kept, so that following a run again never runs a tool again. */
  private readonly results = new Map<string, Promise<Verdict>>()
  private readonly wakers = new Set<() => void>()

  constructor(
    private readonly connection: Connection,
    private readonly options: Pick<ClientOptions, 'context' | 'tools'>,
  ) {}

  async ask(question: Question, listener: Listener): Promise<Final> {
    const { tools = {} } = this.options
    const body = { ...question, canWait: true, clientTools: toolSpecs(tools), pageContext: await this.context() }
    const response = await this.connection.send('POST', '/chat/stream', { body, signal: listener.signal })
    return this.follow(undefined, listener, response.body!)
  }

  async follow(runId: string | undefined, listener: Listener, body?: RunSource['body']): Promise<Final> {
    const { signal } = listener
    const settling = new Map<string, Promise<void>>()
    let after: string | undefined
    let failure: unknown
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
      let final!: Final
      await followRun({
        body,
        after,
        signal,
        resume: async (lastEventId) =>
          (await this.connection.send('GET', `/chat/runs/${runId}/events`, { lastEventId, signal })).body!,
        onReconnecting() {
          if (!runId) throw new Error('The stream ended before its first event.')
          listener.onReconnecting?.()
        },
        onEvent(event, id) {
          if (event.type === 'meta') runId = event.runId
          // The tokens so far only said what the run waits for, and are no part of the answer.
          if (event.type === 'input-required') listener.onEvent({ type: 'retract' })
          if (event.type === 'final') [final, after] = [event, id]
          else listener.onEvent(event)
        },
      })
      signal.throwIfAborted()
      body = undefined
      if (final.outcome !== 'needs_input' || !final.pending?.length) {
        listener.onEvent(final)
        return final
      }
      const pending = final.pending.filter(({ state = 'pending' }) => state === 'pending')
      for (const input of pending.filter(({ id, kind }) => kind !== 'approval' && !settling.has(id))) {
        const settled = this.settle(input, listener).catch((error) => void (failure = error))
        settling.set(input.id, settled.then(this.wake))
        pause = FIRST_PAUSE_MS
      }
      listener.onWaiting?.(pending)
      await this.sleep(pause)
      if (failure) throw failure
    }
  }

  async stop(runId: string): Promise<void> {
    await this.connection.send('POST', `/chat/runs/${runId}/stop`)
    this.wake()
  }

  /** An earlier page may have run these before it was left, perhaps by the very call. */
  abandon(inputs: PendingInput[]) {
    const value = 'The page was left before this gave a result. It may or may not have run.'
    for (const { id } of inputs)
      if (!this.results.has(id)) this.results.set(id, Promise.resolve({ accept: false, value }))
  }

  private async settle(input: PendingInput, listener: Listener) {
    const answer = (body: Verdict) => this.connection.send('POST', `/inputs/${input.id}`, { body })
    try {
      await answer(await this.verdict(input, listener))
    } catch (error) {
      if (!(error instanceof ApiError)) throw error
      if (input.kind === 'client' && [400, 413].includes(error.status))
        await answer({ accept: false, value: `The tool ran, but its result was refused: ${error.detail}` })
      else if (error.status !== 409) throw error
    }
  }

  private async verdict(input: PendingInput, listener: Listener): Promise<Verdict> {
    if (input.kind !== 'client') return { accept: input.kind === 'confirmation' && (await listener.confirm(input)) }
    if (!this.results.has(input.id)) this.results.set(input.id, runTool(this.options.tools ?? {}, input))
    return this.results.get(input.id)!
  }

  private async context(): Promise<string> {
    const { context } = this.options
    const given = (typeof context === 'function' ? await context() : context) ?? ''
    const text = typeof given === 'string' ? given : JSON.stringify(given)
    // Half of a surrogate pair would make the request invalid.
    return text.slice(0, LONGEST_CONTEXT).replace(/\p{Surrogate}/gu, '')
  }

  private sleep(milliseconds: number) {
    return new Promise<void>((resolve) => {
      const end = () => {
        clearTimeout(timer)
        this.wakers.delete(end)
        resolve()
      }
      const timer = setTimeout(end, milliseconds)
      this.wakers.add(end)
    })
  }

  private readonly wake = () => this.wakers.forEach((end) => end())
}
