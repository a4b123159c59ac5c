import { Asker } from './asker'
import { Connection } from './connection'
import type { createClient as declared } from './public'

export { ApiError } from '@/api/error'
export { browserTools } from './tools'

export const createClient: typeof declared = (options) => {
  const asker = new Asker(new Connection(options), options)
  return {
    ask: (question, { onEvent, confirm, signal, conversationId, collections, dataSource } = {}) =>
      asker.ask(
        { question, conversationId, collections, dataSource },
        {
          signal: signal ?? new AbortController().signal,
          onEvent(event) {
            try {
              onEvent?.(event)
            } catch (error) {
              // Thrown on, it would pass for a broken stream.
              console.error(error)
            }
          },
          confirm: confirm ?? (() => false),
        },
      ),
    stop: (runId) => asker.stop(runId),
  }
}
