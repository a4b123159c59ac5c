import { expect, test } from 'vitest'

import { findMistake } from './mistakes'

test.each([
  [{ kind: 'integer', minimum: 1, maximum: 20 }, [1, 20], [0, 21, 1.5, null]],
  [{ kind: 'number', minimum: 0, maximum: 1 }, [0, 0.001], [-0.1, null]],
  [{ key: 'gateThresholds' }, [{ a: 0, b: 1 }], [{ a: 0, b: 2 }, { a: null }]],
  [{ kind: 'text', maxLength: 2 }, ['𠮷𠮷', ' ab '], [' ', 'abc']],
  [{ kind: 'list', maxLength: 2 }, ['', 'a\n\nb\n'], ['a\nb\nc']],
])('%o takes what the server takes', (field, good, bad) => {
  expect([...good, ...bad].filter((value) => findMistake(field, value))).toEqual(bad)
})
