// @vitest-environment jsdom
import { expect, test } from 'vitest'

import { renderAnswer } from './markdown'

function render(text, { label = 'Source 1', quoted = true } = {}) {
  const element = document.createElement('div')
  element.innerHTML = renderAnswer(text, { markers: new Map([[1, label]]), quoted })
  return element
}

const tags = (element) => [...element.querySelectorAll('*')].map(({ localName }) => localName)

test('bold is the marked span only in a quoted answer', () => {
  expect(render('You get **25 days**.').querySelector('mark').textContent).toBe('25 days')
  expect(tags(render('You get **25 days**.', { quoted: false }))).toEqual(['p', 'strong'])
})

test('only the number of a real citation becomes a marker', () => {
  const answer = render('See \\[1\\], `[1]` and [7]. [1]')
  expect(answer.querySelectorAll('button')).toHaveLength(1)
  expect(answer.textContent.trim()).toBe('See [1], [1] and [7]. 1')
})

test.each([
  '<script>alert(1)</script>',
  '<img src=x onerror=alert(1)>',
  '<button data-citation="1">1</button>',
  '[click](javascript:alert(1))',
  '[click](data:text/html,hello)',
  '[click](/api/auth/logout)',
  '[click](//example.com)',
])('%s stays text', (text) => {
  const answer = render(text)
  expect(tags(answer)).toEqual(['p'])
  expect(answer.textContent.trim()).toBe(text)
})

test('an image is never loaded', () => {
  expect(render('![<b>chart</b>](https://example.com/a.png)').innerHTML.trim()).toBe('<p>&lt;b&gt;chart&lt;/b&gt;</p>')
})

test('a web link opens apart from the portal', () => {
  const { href, target, rel } = render('[docs](https://example.com/a)').querySelector('a')
  expect([href, target, rel]).toEqual(['https://example.com/a', '_blank', 'noopener noreferrer'])
})

test("a document's name cannot break out of its marker", () => {
  const label = '"><img src=x onerror=alert(1)>.md'
  const answer = render('[1]', { label })
  expect(tags(answer)).toEqual(['p', 'button'])
  expect(answer.querySelector('button').getAttribute('aria-label')).toBe(label)
})
