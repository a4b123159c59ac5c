import { expect, test } from 'vitest'

import { toQuery } from './filter'

test('the last day counts in full, in local time', () => {
  expect(toQuery({ text: ' sign ', actor: '', from: '2026-03-01', to: '2026-03-31' })).toEqual({
    text: 'sign',
    since: new Date(2026, 2, 1).toISOString(),
    until: new Date(2026, 3, 1).toISOString(),
  })
})

test('a day that is missing or half typed is no condition', () => {
  expect(toQuery({ text: '', from: '', to: '0020-03-31' })).toEqual({})
})
