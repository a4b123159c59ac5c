import { expect, test } from 'vitest'

import { chooseChart } from './chart'

const GROUPED = 'SELECT … GROUP BY 1'
const LISTED = 'SELECT …'

/** Rows are written as `a,1 b,2`. */
function chart(header, body, sql = GROUPED) {
  const read = (cell) => (cell === '' ? null : Number.isNaN(Number(cell)) ? cell : Number(cell))
  const rows = body.split(' ').map((row) => row.split(',').map(read))
  const kinds = rows[0].map((cell) => (typeof cell === 'number' ? 'number' : 'text'))
  return chooseChart({ sql, columns: header.split(','), kinds, rows }, (cell) => String(cell ?? 'none'))
}

test.each([
  ['one value', 'total', '12', LISTED],
  ['one row', 'city,total', 'Oslo,12', GROUPED],
  ['names', 'name,city', 'a,Oslo b,Rome', LISTED],
  ['records', 'order_id,placed,total', '1,2024-01-02,5 2,2024-01-03,7', LISTED],
  ['repeated labels', 'city,total', 'Oslo,1 Oslo,2 Rome,3', LISTED],
  ['bare numbers', 'width,height', '1,2 3,4', LISTED],
])('there is no chart for %s', (_, header, body, sql) => {
  expect(chart(header, body, sql)).toBeUndefined()
})

test('categories become bars in the order of the rows', () => {
  expect(chart('city,total', 'Rome,9 ,5 Oslo,2')).toMatchObject({
    type: 'bar',
    labels: ['Rome', 'none', 'Oslo'],
    series: [{ name: 'total', cells: [9, 5, 2] }],
    isPartial: false,
  })
  expect(chart('stars,count', '5,90 4,30')).toMatchObject({ type: 'bar', labels: ['5', '4'] })
})

test('dates become a line in the order of time', () => {
  expect(chart('month,total', '2024-02,9 2023-12,5')).toMatchObject({ type: 'line', labels: ['2023-12', '2024-02'] })
  expect(chart('Jahr,total', '2024,9 2023,5')).toMatchObject({ type: 'line', series: [{ cells: [5, 9] }] })
  expect(chart('month,total', '10,9 9,5')).toMatchObject({ type: 'line', labels: ['9', '10'] })
})

test('a second grouping becomes series, with gaps where there is no row', () => {
  expect(chart('city,year,total', 'Oslo,2023,1 Oslo,2024,2 Rome,2024,3')).toMatchObject({
    type: 'line',
    labels: ['2023', '2024'],
    series: [
      { name: 'Oslo', cells: [1, 2] },
      { name: 'Rome', cells: [null, 3] },
    ],
  })
})

test('columns that describe one thing become one label', () => {
  expect(chart('item_id,brand,model,total', '1,a,x,9 2,b,y,5').labels).toEqual(['a · x', 'b · y'])
})

test('each measure is a series, and a far smaller one gets its own scale', () => {
  const { series } = chart('city,revenue,cost,orders', 'Oslo,9000,7000,12 Rome,5000,4000,7')
  expect(series.map(({ name, scale }) => `${name} ${scale}`)).toEqual(['revenue 0', 'cost 0', 'orders 1'])
})

test('a chart says when it leaves something out', () => {
  const many = Array.from({ length: 40 }, (_, index) => index + 1)
  const bars = chart('city,total', many.map((index) => `c${index},${index}`).join(' '))
  expect([bars.labels.length, bars.isPartial]).toEqual([25, true])
  const lines = chart('year,city,total', many.map((index) => `2023,c${index},1 2024,c${index},${index}`).join(' '))
  expect([lines.series.length, lines.series.at(-1).name, lines.isPartial]).toEqual([8, 'c40', true])
})
