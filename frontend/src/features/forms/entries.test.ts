import { expect, test } from 'vitest'

import { filledEntry, firstEntry, placed, toJson } from './entries'
import { toField } from './fields'

const form = toField({
  type: 'object',
  required: ['id', 'unit', 'lines'],
  properties: {
    id: { type: 'integer', minimum: 1 },
    unit: { enum: ['kg', 2], default: 'kg' },
    lines: { type: 'array', items: { $ref: '#/$defs/Line' } },
    urgent: { type: ['boolean', 'null'], default: false },
    spare: { anyOf: [{ $ref: '#/$defs/Line' }, { type: 'null' }] },
    either: { anyOf: [{ type: 'string' }, { type: 'number' }] },
  },
  $defs: {
    Line: {
      type: 'object',
      required: ['day'],
      properties: {
        day: { type: 'string', format: 'date' },
        price: { type: 'number' },
        next: { $ref: '#/$defs/Line' },
      },
    },
  },
})

test('each type gets its control, and unions and recursion get JSON', () => {
  expect(form.fields.map(({ kind }) => kind)).toEqual(['number', 'choice', 'list', 'boolean', 'object', 'json'])
  expect(form.fields[4].fields.map(({ kind }) => kind)).toEqual(['date', 'number', 'json'])
  expect(toField({ $ref: '#' }).kind).toBe('json')
})

test('what is left empty is left out, and a long number keeps its digits', () => {
  const entry = firstEntry(form)
    .with(0, ' 12345678901234567891 ')
    .with(2, [['2026-01-02', '.50', '']])
  expect(toJson(form, entry)).toEqual({
    json: '{"id":12345678901234567891,"unit":"kg","lines":[{"day":"2026-01-02","price":0.50}]}',
    problems: new Map(),
  })
})

test('every mistake is found at its field', () => {
  const { problems } = toJson(form, ['0', '', [], '', ['', '1,5', ''], '1, "admin": true'])
  expect(Object.fromEntries(problems)).toEqual({
    '/0': { text: 'minimum', limit: 1 },
    '/1': { text: 'required' },
    '/4/0': { text: 'required' },
    '/4/1': { text: 'number' },
    '/5': { text: 'json' },
  })
})

test('earlier values come before defaults, and an optional default is filled in', () => {
  const { json } = toJson(form, filledEntry(form, { id: 7, unit: 2, gone: 'x' }))
  expect(JSON.parse(json)).toEqual({ id: 7, unit: 2, lines: [], urgent: false })
})

test('the server’s complaints go to their fields, and the others are kept', () => {
  expect(placed(form, { unit: 'No such unit.', gone: 'Unknown.' })).toEqual({
    found: new Map([['/1', 'No such unit.']]),
    rest: ['Unknown.'],
  })
})
