import { ApiError } from '@/api/error'

import type { ClientOptions } from './public'

const TOKEN_KEPT_MS = 60_000

interface Sending {
  body?: unknown
  query?: Record<string, string>
  lastEventId?: string
  signal?: AbortSignal
}

/** Requests to one server, as one asker. */
export class Connection {
  private token?: { value: Promise<string | null | undefined>; until: number }

  constructor(
    private readonly options: ClientOptions,
    /** Tells one anonymous visitor from another. */
    private readonly visitorKey = randomKey(),
  ) {}

  async send(method: 'GET' | 'POST', path: string, sending: Sending = {}): Promise<Response> {
    let response = await this.attempt(method, path, sending)
    if (response.status === 401 && this.options.token) {
      this.token = undefined
      response = await this.attempt(method, path, sending)
    }
    if (response.ok) return response
    const problem = (await response.json().catch(() => undefined)) as { detail?: string } | undefined
    throw new ApiError(response.status, problem?.detail, response)
  }

  async read<Data>(path: string, sending?: Sending): Promise<Data> {
    return (await this.send('GET', path, sending)).json()
  }

  private async attempt(method: string, path: string, { body, query, lastEventId, signal }: Sending) {
    const { url, widget, apiKey, language } = this.options
    const headers = new Headers(await this.options.headers?.())
    const own = {
      Authorization: apiKey && `Bearer ${apiKey}`,
      'Accept-Language': language,
      'Content-Type': body !== undefined && 'application/json',
      'Last-Event-ID': lastEventId,
      'X-Citewell-Token': widget && (await this.currentToken()),
      'X-Citewell-Visitor': widget && this.visitorKey,
    }
    for (const [name, value] of Object.entries(own)) if (value) headers.set(name, value)
    const search = new URLSearchParams({ ...query, ...(widget && { widget }) })
    return fetch(`${url.replace(/\/+$/, '')}/api${path}?${search}`, {
      method,
      headers,
      signal,
      body: JSON.stringify(body),
      credentials: 'omit',
      // On Citewell's own origin, only the referrer tells the server where a GET came from.
      referrerPolicy: 'origin',
    })
  }

  private async currentToken() {
    if (!this.token || this.token.until < Date.now())
      this.token = { value: Promise.resolve(this.options.token?.()), until: Date.now() + TOKEN_KEPT_MS }
    try {
      return (await this.token.value)?.trim()
    } catch (error) {
      this.token = undefined
      throw error
    }
  }
}

/** Not `randomUUID`, which a page on plain HTTP lacks. */
export function randomKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, '0')).join('')
}
