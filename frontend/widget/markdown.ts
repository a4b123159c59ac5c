import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked'
import { h, type VNodeChild } from 'vue'

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' }

export interface Rendering {
  /** The button for a citation's `[n]`. Without one it stays text. */
  marker: (number: number) => VNodeChild | undefined
  /** In a quoted answer, bold marks the span that answers the question. */
  quoted: boolean
}

/** Builds elements and never HTML, so nothing in the text can become markup. */
export function renderMarkdown(text: string, { marker, quoted }: Rendering): VNodeChild[] {
  const all = (tokens: Token[] = []): VNodeChild[] => (tokens as MarkedToken[]).map(one)
  const cell = (tag: string) => (each: Tokens.TableCell) => h(tag, { 'data-align': each.align }, all(each.tokens))
  const withMarkers = (plain: string) =>
    plain.split(/(\[\d{1,3}\])/).map((piece, at) => (at % 2 && marker(Number(piece.slice(1, -1)))) || piece)

  function one(token: MarkedToken): VNodeChild {
    switch (token.type) {
      case 'space':
        return null
      case 'paragraph':
        return h('p', all(token.tokens))
      case 'heading':
        return h('h3', all(token.tokens))
      case 'blockquote':
      case 'em':
      case 'del':
        return h(token.type, all(token.tokens))
      case 'strong':
        return h(quoted ? 'mark' : 'strong', all(token.tokens))
      case 'br':
      case 'hr':
        return h(token.type)
      case 'list':
        return h(token.ordered ? 'ol' : 'ul', { start: token.ordered ? token.start : null }, all(token.items))
      case 'list_item':
        return h('li', all(token.tokens))
      case 'code':
        return h('pre', { tabindex: 0, dir: 'ltr' }, token.text)
      case 'codespan':
        return h('code', token.text)
      case 'table': {
        const rows = token.rows.map((row) => h('tr', row.map(cell('td'))))
        const table = h('table', [h('thead', h('tr', token.header.map(cell('th')))), h('tbody', rows)])
        return h('div', { class: 'table', tabindex: 0 }, table)
      }
      case 'link':
        if (!/^(https?:\/\/|mailto:)/i.test(token.href)) return all(token.tokens)
        return h('a', { href: decoded(token.href), target: '_blank', rel: 'noopener noreferrer' }, all(token.tokens))
      // Loading an image would tell its host who is reading, and what.
      case 'image':
      case 'escape':
        return token.text
      case 'text':
        return token.tokens ? all(token.tokens) : withMarkers(decoded(token.text))
      default:
        return withMarkers(token.raw)
    }
  }

  // With definitions on, "[1]: see above" would vanish, and bare addresses in a quote would swallow its markers.
  const lexer = new Lexer({ gfm: true, breaks: true })
  Object.assign(lexer.options.tokenizer!, { def() {}, url() {}, html() {}, tag() {} })
  return all(lexer.lex(text))
}

function decoded(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (_, name: string) => ENTITIES[name]!)
}
