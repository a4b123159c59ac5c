import { expect, test } from 'vitest'

import { flatten, layOut } from './passage'

const TABLE = 'Limits:\n\n| City | Limit |\n| --- | --- |\n| Oslo | 190 |\n|  | 120 |'
const plain = (text) => ({ before: text, marked: '', after: '' })
const whole = ({ before, marked, after }) => before + marked + after
const stretches = (blocks) => blocks.flatMap((block) => block.text ?? [block.header, ...block.rows].flat())
const marks = (blocks) =>
  stretches(blocks)
    .map(({ marked }) => marked)
    .filter(Boolean)

test('a quote is highlighted in each paragraph that it crosses', () => {
  const blocks = layOut('One. Two.\n\nThree. Four.', 'Two.\n\nThree.')
  expect(marks(blocks)).toEqual(['Two.', 'Three.'])
  expect(stretches(blocks).map(whole)).toEqual(['One. Two.', 'Three. Four.'])
})

test('a table becomes cells, and a quoted row is highlighted cell by cell', () => {
  const blocks = layOut(TABLE, '| Oslo | 190 |')
  expect(blocks[1].header).toEqual([plain('City'), plain('Limit')])
  expect(blocks[1].rows.map((row) => row.map(whole))).toEqual([
    ['Oslo', '190'],
    ['', '120'],
  ])
  expect(marks(blocks)).toEqual(['Oslo', '190'])
})

test.each([undefined, 'Bergen'])('nothing is highlighted for the quote %s', (quote) => {
  expect(marks(layOut(TABLE, quote))).toEqual([])
})

test('bars without a rule stay text', () => {
  expect(layOut('| a |\n| b |').map(({ text }) => whole(text))).toEqual(['| a |\n| b |'])
})

test('a card shows a table without its bars', () => {
  expect(flatten(TABLE)).toBe('Limits:\nCity · Limit\nOslo · 190\n120')
})
