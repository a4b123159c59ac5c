// @vitest-environment jsdom
import { expect, test } from 'vitest'
import { h, render } from 'vue'

import { renderMarkdown } from './markdown'

function shown(text: string, quoted = false) {
  const box = document.createElement('div')
  const marker = (number: number) => (number === 1 ? h('button', number) : undefined)
  render(h('div', renderMarkdown(text, { marker, quoted })), box)
  return box.firstElementChild!
}

test.each([
  '<img src="https://example.com/a.png" onerror="alert(1)">',
  '![a](https://example.com/a.png)',
  '<script>alert(1)</script>',
  '[a](javascript:alert(1)) <javascript:alert(1)> [b](/relative)',
])('%s stays text', (text) => {
  expect([...shown(text).querySelectorAll('*')].map(({ tagName }) => tagName)).toEqual(['P'])
})

test('only the marker of a citation becomes a button', () => {
  const answer = shown('See https://example.com/a[1] and [2], \\[1\\] or `[1]`.\n\n[1]: above')
  expect(answer.querySelectorAll('button')).toHaveLength(2)
  expect(answer.textContent).toBe('See https://example.com/a1 and [2], [1] or [1].1: above')
})

test('a quote keeps its characters, and marks its span', () => {
  const answer = shown('R&D \\&amp; a \\< b \\*c\\* **30 days**', true)
  expect(answer.textContent).toBe('R&D &amp; a < b *c* 30 days')
  expect(answer.querySelector('mark')!.textContent).toBe('30 days')
})

test('lists, tables and links are drawn', () => {
  const answer = shown('3. [a](https://example.com)\n\n| b |\n|--:|\n| 2 [1] |')
  expect(answer.querySelector('ol[start="3"] a')!.getAttribute('rel')).toBe('noopener noreferrer')
  expect(answer.querySelector('td[data-align="right"] button')).not.toBeNull()
})
