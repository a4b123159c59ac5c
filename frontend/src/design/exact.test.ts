import { expect, test } from 'vitest'

import { indented, revealed } from './exact'

test('numbers, repeated keys and punctuation in strings are laid out as they came', () => {
  expect(indented('{"id":12345678901234567891,"id":1.10,"to":["a, {\\"b\\"}: \\u00e9"],"more":{ }}')).toBe(
    '{\n  "id": 12345678901234567891,\n  "id": 1.10,\n  "to": [\n    "a, {\\"b\\"}: é"\n  ],\n  "more": {}\n}',
  )
})

test('text that is not JSON stays', () => {
  expect(indented('{"cut": "sho')).toBe('{"cut": "sho')
})

test('unseen characters become escapes that mean the same', () => {
  const to = 'a\u202Eb\u200B c\u00A0\u{E0041}日本\u3164'
  const pieces = revealed(indented(JSON.stringify({ to })))
  expect(pieces.filter((_, index) => index % 2)).toEqual(['\\u202E', '\\u200B', '\\u00A0', '\\uDB40\\uDC41', '\\u3164'])
  expect(JSON.parse(pieces.join(''))).toEqual({ to })
})
