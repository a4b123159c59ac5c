import DOMPurify from 'dompurify'
import MarkdownIt, { type Token } from 'markdown-it'

import type { SentenceCheck } from '@/api/types'

import { markSentences } from './sentences'

/** What the server writes after a sentence, in the asker's language, for channels that show only text. */
const FLAG = /^ \*\([^()\n]{1,100}\)\*/
const MARKERS = /^((?:\[\d{1,3}\]){1,20})([.!?](?=\s|$)|[。！？])?/

export interface Mark extends Pick<SentenceCheck, 'text' | 'verdict'> {
  /** Shown after the sentence. */
  label: string
  /** The verdict with its reason. */
  description: string
}

export interface Rendering {
  /** The accessible name of each citation's marker, by number. Any other `[n]` stays text. */
  markers: ReadonlyMap<number, string>
  /** In a quoted answer, bold marks the span that answers the question. */
  quoted: boolean
  marks: Mark[]
  copyLabel: string
}

/** The renderer gives safe HTML for each top-level block, so that a growing answer changes only its last one. */
export function answerRenderer(): (text: string, rendering: Rendering) => string[] {
  const markdown = createMarkdown()
  let cleaned = new Map<string, string>()
  return (text, rendering) => {
    const blocks = topLevel(parse(markdown, text, rendering)).map((tokens) =>
      markdown.renderer.render(tokens, markdown.options, rendering),
    )
    cleaned = new Map(blocks.map((html) => [html, cleaned.get(html) ?? sanitize(html)]))
    return blocks.map((html) => cleaned.get(html)!)
  }
}

function parse(markdown: MarkdownIt, text: string, rendering: Rendering): Token[] {
  const { marks } = rendering
  if (!marks.length) return markdown.parse(text, rendering)
  const { Token } = new markdown.core.State('', markdown, rendering)
  const create = (type: string, content: string, meta?: number) =>
    Object.assign(new Token(type, '', 0), { content, meta })
  const sentences = marks.map((mark) => markdown.parseInline(mark.text, rendering))

  const unflagged = markdown.parse(withoutFlags(text, marks), rendering)
  const found = markSentences(unflagged, sentences, create)
  // The flags go only when a mark stands in for every one of them.
  if (marks.every(({ verdict }, index) => verdict === 'supported' || found.has(index))) return unflagged
  const flagged = markdown.parse(text, rendering)
  markSentences(flagged, sentences, create)
  return flagged
}

function topLevel(tokens: Token[]): Token[][] {
  const blocks: Token[][] = []
  for (const token of tokens) {
    if (token.level === 0 && token.nesting >= 0) blocks.push([])
    blocks.at(-1)!.push(token)
  }
  return blocks
}

function sanitize(html: string): string {
  return DOMPurify.sanitize(html, { USE_PROFILES: { html: true }, FORBID_TAGS: ['img'], ADD_ATTR: ['target'] })
}

function createMarkdown(): MarkdownIt {
  // With references on, a line such as "[1]: see above" would vanish.
  const markdown = new MarkdownIt({ html: false, breaks: true }).disable('reference')
  markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url)
  const { escapeHtml } = markdown.utils
  const { rules } = markdown.renderer

  markdown.inline.ruler.after('link', 'marker', (state, silent) => {
    const [, run, stop = ''] = MARKERS.exec(state.src.slice(state.pos, state.posMax)) ?? []
    const numbers = run?.match(/\d+/g)!.map(Number) ?? []
    const known = (number: number) => (state.env as Rendering).markers.has(number)
    if (!run || !known(numbers[0]!)) return false
    const whole = numbers.every(known)
    state.pos += whole ? run.length + stop.length : run.indexOf(']') + 1
    if (silent) return true
    // After a marker, a full stop could wrap to a line of its own.
    if (whole && stop) state.pending = `${state.pending.trimEnd()}${stop} `
    for (const number of whole ? numbers : numbers.slice(0, 1)) state.push('marker', 'button', 0).meta = number
    return true
  })
  rules.marker = (tokens, index, _options, { markers }: Rendering) => {
    const number = tokens[index]!.meta as number
    return `<button type="button" data-citation="${number}" aria-label="${escapeHtml(markers.get(number)!)}">${number}</button>`
  }
  rules.text = (tokens, index, _options, { marks }: Rendering) => {
    const { content, meta } = tokens[index]!
    if (typeof meta !== 'number') return escapeHtml(content)
    return `<span class="sentence ${marks[meta]!.verdict}" data-mark="${meta}">${escapeHtml(content)}</span>`
  }
  rules.verdict = (tokens, index, _options, { marks }: Rendering) => {
    const number = tokens[index]!.meta as number
    const { verdict, label, description } = marks[number]!
    return `<span class="verdict ${verdict}" data-mark="${number}" role="note" tabindex="0" aria-label="${escapeHtml(description)}">${escapeHtml(label)}</span>`
  }
  rules.fence = rules.code_block = (tokens, index, _options, { copyLabel }: Rendering) => {
    const { info, content } = tokens[index]!
    const language = escapeHtml(info.trim().split(/\s/)[0]!)
    const header = `<span>${language}</span><button type="button" data-copy>${escapeHtml(copyLabel)}</button>`
    return `<figure class="code" dir="ltr"><figcaption>${header}</figcaption><pre tabindex="0"><code>${escapeHtml(content)}</code></pre></figure>`
  }
  rules.table_open = () => '<div class="table" tabindex="0"><table>'
  // The content security policy allows no style attribute.
  rules.th_open = rules.td_open = (tokens, index) => {
    const side = /right|center/.exec(String(tokens[index]!.attrGet('style')))?.[0]
    return `<${tokens[index]!.tag}${side ? ` data-align="${side}"` : ''}>`
  }
  rules.table_close = () => '</table></div>'
  // Loading an image would tell its host who is reading, and what.
  rules.image = (tokens, index) => escapeHtml(tokens[index]!.content)
  rules.link_open = (tokens, index, options, _rendering, renderer) => {
    tokens[index]!.attrSet('target', '_blank')
    tokens[index]!.attrSet('rel', 'noopener noreferrer')
    return renderer.renderToken(tokens, index, options)
  }
  rules.strong_open = (_tokens, _index, _options, { quoted }: Rendering) => (quoted ? '<mark>' : '<strong>')
  rules.strong_close = (_tokens, _index, _options, { quoted }: Rendering) => (quoted ? '</mark>' : '</strong>')
  return markdown
}

function withoutFlags(text: string, marks: Mark[]): string {
  let kept = ''
  let rest = text
  for (const mark of marks.filter(({ verdict }) => verdict !== 'supported')) {
    const start = rest.indexOf(`${mark.text} *(`)
    if (start < 0) continue
    const end = start + mark.text.length
    kept += rest.slice(0, end)
    rest = rest.slice(end).replace(FLAG, '')
  }
  return kept + rest
}
