import { expect, test } from 'vitest'

import { ApiError } from './client'
import { refusalText } from './refusals'

function told(locale, status, path, detail) {
  const response = { url: `http://localhost${path}`, headers: new Headers({ 'Retry-After': '42' }) }
  const t = (key, { when, error, detail }) => (error ? `${error}: ${detail}` : status === 429 ? when : key)
  return refusalText(new ApiError(status, detail, response), t, locale)
}

test.each([
  ['en', 401, '/api/auth/login', 'Wrong.', 'Wrong.'],
  ['en', 502, '/api/portal', undefined, 'common.errors.unavailable'],
  ['de', 401, '/api/auth/login', 'Wrong.', 'common.errors.wrongPassword'],
  ['de', 401, '/api/chat', 'Expired.', 'common.errors.signedOut'],
  ['de', 403, '/api/chat', 'No.', 'common.errors.forbidden'],
  ['de', 429, '/api/chat', 'Wait.', 'in 42 Sekunden'],
  ['de', 503, '/api/admin/ai', 'No key.', 'common.errors.unavailable: No key.'],
  ['de', 409, '/api/admin/users', 'That name is taken.', 'That name is taken.'],
])('in %s, %i from %s is explained', (locale, status, path, detail, text) => {
  expect(told(locale, status, path, detail)).toBe(text)
})
