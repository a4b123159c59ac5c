import { expect, test } from 'vitest'

import { formatterOf, sortRows } from './cells'

const column = (name, cells, kind = 'number') => ({ columns: [name], kinds: [kind], rows: cells.map((cell) => [cell]) })
const written = (name, cells) => cells.map(formatterOf(column(name, cells), 0, 'en'))
const sorted = (cells, { kind = 'number', descending = false } = {}) =>
  sortRows(column('value', cells, kind), 0, descending, 'en').flat()

test('a number that travels as text keeps every digit', () => {
  expect(written('total', ['12345678901234567.89', '-9007199254740993.01', 'NaN'])).toEqual([
    '12,345,678,901,234,567.89',
    '-9,007,199,254,740,993.01',
    'NaN',
  ])
  expect(written('share', ['0.1234567890123456789012345'])).toEqual(['0.1234567890123456789012345'])
})

test('the noise of binary arithmetic is not shown, and amounts line up', () => {
  expect(written('total', [469.58000000000004, 2328.59999999996, 12])).toEqual(['469.58', '2,328.60', '12.00'])
  expect(written('rate', [0.1 + 0.2, 1 / 3, 1e-9, 51.507351])).toEqual(['0.3', '0.3333', '0.000000001', '51.507351'])
  expect(written('total', [1234567890123.45, 9007199254740991])[0]).toBe('1,234,567,890,123.45')
})

test('years and ids get no thousands separator', () => {
  expect(written('année', [1999, 2024])).toEqual(['1999', '2024'])
  for (const name of ['id', 'OrderID', 'order_number']) expect(written(name, [10248])).toEqual(['10248'])
  for (const name of ['paid', 'number_of_orders']) expect(written(name, [10248])).toEqual(['10,248'])
})

test('numbers sort by value, also where a float cannot tell them apart', () => {
  const ascending = ['-12345678901234567.9', '-12345678901234567.89', 9, 10, '9007199254740992', '9007199254740993']
  expect(sorted(ascending.toReversed())).toEqual(ascending)
})

test('empty cells come last in both directions', () => {
  expect(sorted([null, 1, 'NaN', 2], { descending: true })).toEqual([2, 1, null, 'NaN'])
  expect(sorted([null, 'Zug', 'Århus', 'bern'], { kind: 'text' })).toEqual(['Århus', 'bern', 'Zug', null])
})
