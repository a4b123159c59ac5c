import { expect, test } from 'vitest'

import { namesIn } from './policy'

const column = (name, state, isLikelySecret = false) => ({ name, state, isLikelySecret })
const source = {
  tables: [
    { name: 'logins', isAllowed: false, columns: [column('name', 'closed'), column('password', 'closed', true)] },
    { name: 'sales', isAllowed: true, columns: [column('cost', 'denied'), column('a', 'new'), column('b', 'new')] },
  ],
}
const after = (tables, columns = {}) =>
  namesIn(source, { tables: new Map(Object.entries(tables)), columns: new Map(Object.entries(columns)) })

test('allowing a table denies its likely secrets, unless the admin allows them', () => {
  expect(after({ logins: true }).deniedColumns).toEqual(['logins.password', 'sales.cost'])
  expect(after({ logins: true }, { 'logins.password': 'allowed' }).deniedColumns).toEqual(['sales.cost'])
})

test('a new column is opened only by name', () => {
  expect(after({}).allowedColumns).toEqual([])
  expect(after({}, { 'sales.a': 'allowed' }).allowedColumns).toEqual(['sales.a'])
})

test('closing a table keeps its denials and opens nothing', () => {
  expect(after({ sales: false }, { 'sales.a': 'allowed' })).toEqual({
    allowedTables: [],
    deniedColumns: ['sales.cost'],
    allowedColumns: [],
  })
})
