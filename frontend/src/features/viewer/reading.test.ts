import { expect, test } from 'vitest'

import { rejoin } from './reading'

const chunks = (...passages) =>
  passages.map(([text, heading = ['Rates'], page = 1], position) => ({ text, heading, page, position }))
const byPage = ({ page }) => `Page ${page}`
const whole = ({ before, marked, after }) => before + marked + after
const table = (row) => `Limits:\n\n| City | Limit |\n| --- | --- |\n${row}`

test('the pieces of a table are one table again, with the mark in the cited piece only', () => {
  const pieces = chunks([table('| Oslo | 190 |')], [table('| Rome | 190 |')], [table('| Riga | 90 |')])
  const [{ blocks }, ...others] = rejoin(pieces, byPage, { position: 1, quote: '190' })
  expect(others).toEqual([])
  expect(blocks).toHaveLength(2)
  expect(blocks[1].rows.map(([city, limit]) => [whole(city), limit.marked])).toEqual([
    ['Oslo', ''],
    ['Rome', '190'],
    ['Riga', ''],
  ])
})

test('a list goes on without its repeated lead-in and parent', () => {
  const pieces = chunks(['Pack well. Bring:\n\n1. Clothes\n  - socks'], ['Bring:\n\n1. Clothes\n  - a hat\n2. Food'])
  const [{ blocks }] = rejoin(pieces, byPage)
  expect(blocks).toHaveLength(2)
  expect(blocks[1].items.map(({ depth, marker, text }) => [depth, marker, whole(text)])).toEqual([
    [0, '1.', 'Clothes'],
    [1, '-', 'socks'],
    [1, '-', 'a hat'],
    [0, '2.', 'Food'],
  ])
})

test('a heading or a place is shown where it begins', () => {
  const pieces = chunks(['A', ['Rates', 'Hotels']], ['B', ['Rates', 'Hotels'], 2], ['C', ['Rates', 'Meals'], 2])
  expect(rejoin(pieces, byPage).map(({ place, headings }) => [place, headings.map(({ text }) => text)])).toEqual([
    ['Page 1', ['Rates', 'Hotels']],
    ['Page 2', []],
    [undefined, ['Meals']],
  ])
})
