import { expect, test } from 'vitest'

import { linkedRuns } from './mentions'

const ID = '0b9c2f0e-5d1a-4c3b-8e7f-123456789abc'
const link = (site, id = ID) => `[Open run](${site}/plans/runs/${id})`

test('a run counts once, and only by a whole link to this site', () => {
  const site = 'https://example.com/kb'
  expect(linkedRuns(`It waits. ${link(site)} ${link(site)}`, site)).toEqual([ID])
  expect(linkedRuns([link('https://example.org/kb'), link(site, `${ID}/cancel`), ID].join(' '), site)).toEqual([])
})
