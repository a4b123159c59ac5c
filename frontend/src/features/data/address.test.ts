import { expect, test } from 'vitest'

import { emptyAddress, fromUrl, toUrl } from './address'

test('signs in a login or a name cannot change where the URL points', () => {
  const typed = { host: ' db.example ', database: 'sales 24?', user: 'bi@corp', password: 'p@ss/w:rd#% ' }
  expect(toUrl({ ...emptyAddress(), ...typed })).toBe(
    'postgresql://bi%40corp:p%40ss%2Fw%3Ard%23%25%20@db.example/sales%2024%3F',
  )
})

test('a saved address fills the form, without its password', () => {
  const address = fromUrl('mysql', 'mysql+pymysql://bi%40corp:***@[::1]:3307/shop?sslmode=require')
  expect(address).toMatchObject({ user: 'bi@corp', password: '', port: '3307' })
  expect(toUrl({ ...address, host: '::1' })).toBe('mysql://bi%40corp@[::1]:3307/shop?sslmode=require')
  expect(toUrl(fromUrl('sqlite', 'sqlite:///old/100% shop.db'))).toBe('sqlite:///old/100%25%20shop.db')
  expect(fromUrl('postgres', 'postgresql://bi@/shop?host=%2Frun')).toBeUndefined()
})
