import type { ToolService } from '@/api/types'

import { namesIn } from './words'

/** A service in the form that people type it. */
export interface ServiceDraft {
  name: string
  url: string
  headers: { name: string; value: string; saved?: boolean }[]
  forwardHeaders: string
  forwardCookies: string
}

export function toDraft(service?: Partial<ToolService>): ServiceDraft {
  return {
    name: service?.name ?? '',
    url: service?.url ?? '',
    headers: service?.headerNames?.map((name) => ({ name, value: '', saved: true })) ?? [],
    forwardHeaders: service?.forwardHeaders?.join(', ') ?? '',
    forwardCookies: service?.forwardCookies?.join(', ') ?? '',
  }
}

export function fromDraft({ name, url, headers, forwardHeaders, forwardCookies }: ServiceDraft) {
  return {
    name,
    url,
    headers: Object.fromEntries(headers.map(({ name, value }) => [name.trim(), value || null])),
    forwardHeaders: namesIn(forwardHeaders),
    forwardCookies: namesIn(forwardCookies),
  }
}
