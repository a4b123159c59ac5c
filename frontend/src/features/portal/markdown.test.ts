// @vitest-environment jsdom
import { expect, test } from 'vitest'

import { answerRenderer } from './markdown'

function render(text, { label = 'Source 1', quoted = true, marks = [] } = {}) {
  const element = document.createElement('div')
  element.innerHTML = answerRenderer()(text, { markers: new Map([[1, label]]), quoted, marks, copyLabel: 'Copy' }).join(
    '',
  )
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

test('code keeps its brackets and markup as text, also before its fence is closed', () => {
  const answer = render('```"><b>js\nrows[1] = "<b>"\n')
  expect(answer.querySelector('code').textContent).toBe('rows[1] = "<b>"\n')
  expect(tags(answer)).toEqual(['figure', 'figcaption', 'span', 'button', 'pre', 'code'])
})

test('markers follow the end of their sentence', () => {
  expect(render('One [1][1]. Two [1][7]. Three [1].5').textContent.trim()).toBe('One. 11 Two 1[7]. Three 1.5')
})

test('a growing answer changes only its last block', () => {
  const renderer = answerRenderer()
  const rendering = { markers: new Map(), quoted: false, marks: [], copyLabel: 'Copy' }
  const text = '# Leave\n\n- one\n- two\n\n| a |\n|--|\n| b |\n\nYou'
  const before = renderer(text, rendering)
  expect(before).toHaveLength(4)
  expect(renderer(`${text} get`, rendering)).toEqual([...before.slice(0, 3), '<p>You get</p>\n'])
})

const UNSUPPORTED = ' *(not supported by the sources)*'
const GENERAL = ' *(general knowledge, not from the sources)*'

/** The answer's text, with each verdict in braces where it stands. */
function marked(text, ...checks) {
  const marks = checks.map(([verdict, text]) => ({ verdict, text, label: `{${verdict}}`, description: '"><b>' }))
  const answer = render(text, { quoted: false, marks })
  expect(answer.querySelector('b')).toBeNull()
  return {
    text: answer.textContent.trim().replace(/\s+/g, ' '),
    of: (index) =>
      [...answer.querySelectorAll(`.sentence[data-mark="${index}"]`)].map((part) => part.textContent).join(''),
  }
}

test('each checked sentence is followed by its verdict, in place of its flag', () => {
  const answer = marked(
    `Here it is. You get **25 days** [1]. "Pay" is 5 %.${UNSUPPORTED} 年假是二十天。${GENERAL}Ask me more.`,
    ['supported', 'You get **25 days**.'],
    ['unsupported', '"Pay" is 5 %.'],
    ['general', '年假是二十天。'],
  )
  expect(answer.text).toBe(
    'Here it is. You get 25 days. 1{supported} "Pay" is 5 %.{unsupported} 年假是二十天。{general}Ask me more.',
  )
  expect(answer.of(1)).toBe('"Pay" is 5 %.')
})

test('list items, table rows and repeated sentences each get their own verdict', () => {
  const answer = marked(
    `1. Run \`a[1]\` [1]\n2. Run \`a[1]\`${UNSUPPORTED}\n\n| Kind | Days |\n|--|--|\n| Sick | 9${UNSUPPORTED} |\n| Annual | 25 [1] |`,
    ['supported', 'Run `a[1]`'],
    ['unsupported', 'Run `a[1]`'],
    ['unsupported', 'Sick | 9'],
    ['supported', 'Annual | 25'],
  )
  expect(answer.text).toBe(
    'Run a[1] 1{supported} Run a[1]{unsupported} Kind Days Sick 9{unsupported} Annual 25 1{supported}',
  )
})

test('a flag stays when its sentence cannot be found', () => {
  expect(marked(`Pay is 5.${UNSUPPORTED}`, ['unsupported', 'Other words.']).text).toBe(
    'Pay is 5. (not supported by the sources)',
  )
})

test('a flag goes in any language, and an aside that only looks like one stays', () => {
  const answer = marked(
    'Es sind 25 Tage *(netto)* [1]. Hunde sind erlaubt. *(nicht durch die Quellen belegt)*',
    ['supported', 'Es sind 25 Tage *(netto)*.'],
    ['unsupported', 'Hunde sind erlaubt.'],
  )
  expect(answer.text).toBe('Es sind 25 Tage (netto). 1{supported} Hunde sind erlaubt.{unsupported}')
})

test('a column is aligned without a style attribute, which the content policy would block', () => {
  const table = render('| Item | Price |\n|---|--:|\n| Tea | 3 |')
  expect([...table.querySelectorAll('td')].map((cell) => cell.dataset.align)).toEqual([undefined, 'right'])
  expect(table.querySelector('[style]')).toBeNull()
})
