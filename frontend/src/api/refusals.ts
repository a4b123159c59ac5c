import { BASE_PATH } from '@/basePath'

import type { ApiError } from './client'

type Translate = (key: string, values: Record<string, unknown>) => string

const BY_STATUS: Record<number, string> = {
  401: 'common.errors.signedOut',
  403: 'common.errors.forbidden',
  404: 'common.errors.missing',
  413: 'common.errors.tooLarge',
  429: 'common.errors.rateLimited',
}
const BY_ROUTE: Record<string, string> = {
  '401 /api/auth/login': 'common.errors.wrongPassword',
  '400 /api/auth/password': 'common.errors.passwordKept',
}
const MINUTE = 60

/** The server explains itself in English. In other languages, the common refusals are told by their status. */
export function refusalText({ status, detail, response }: ApiError, t: Translate, locale: string): string {
  if (detail && locale === 'en') return detail
  const path = response?.url ? new URL(response.url).pathname.slice(BASE_PATH.length) : ''
  const key = BY_ROUTE[`${status} ${path}`] ?? (status >= 500 ? 'common.errors.unavailable' : BY_STATUS[status])
  if (!key) return detail ?? t('common.refused', { status })
  const error = t(key, { when: inWords(Number(response?.headers.get('Retry-After')) || MINUTE, locale) })
  // An admin needs the cause in order to mend it.
  return detail && path.startsWith('/api/admin/') ? t('common.errors.withDetail', { error, detail }) : error
}

function inWords(seconds: number, locale: string): string {
  const format = new Intl.RelativeTimeFormat(locale)
  return seconds < MINUTE ? format.format(seconds, 'second') : format.format(Math.ceil(seconds / MINUTE), 'minute')
}
