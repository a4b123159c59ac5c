// @vitest-environment jsdom
import { expect, test } from 'vitest'

import { tabMemory } from './memory'
import { browserTools, runTool, toolSpecs } from './tools'

const tools = browserTools({ storage: true, cookies: true })
const call = (name: string, args = {}, among = tools) => runTool(among, { name, arguments: JSON.stringify(args) })

test('storage and cookies are off until the page turns them on', async () => {
  expect(toolSpecs(browserTools({})).map(({ name }) => name)).toEqual(['get_page_info'])
  expect(toolSpecs({ ...browserTools({}), get_page_info: null })).toEqual([])
  expect(await call('get_all_cookies', {}, browserTools({ storage: true }))).toMatchObject({ accept: false })
})

test("the storage tools see the page's values, and not the widget's", async () => {
  tabMemory('id').remember({ visitorKey: 'secret' })
  await call('set_local_storage', { key: 'size', value: 'L' })
  expect((await call('list_local_storage')).value).toEqual(['size'])
  expect((await call('get_local_storage', { key: 'size' })).value).toBe('L')
  expect((await call('get_local_storage', { key: 'citewell:id' })).value).toBeNull()
  await call('remove_local_storage', { key: 'size' })
  expect(localStorage).toHaveLength(0)
})

test('cookies are read whole', async () => {
  document.cookie = 'a=1=2'
  document.cookie = 'b=3'
  expect((await call('get_cookie', { name: 'a' })).value).toBe('1=2')
  expect((await call('get_all_cookies')).value).toEqual({ a: '1=2', b: '3' })
})

test('a failure goes back to the model', async () => {
  expect(await call('get_cookie')).toEqual({ accept: false, value: 'Give “name” as a string.' })
  expect(await call('odd', {}, { odd: { description: '', run: () => 1n } })).toMatchObject({ accept: false })
})
