import DOMPurify from 'dompurify'
import MarkdownIt from 'markdown-it'

export interface Rendering {
  /** The accessible name of each citation's marker, by number. Any other `[n]` stays text. */
  markers: ReadonlyMap<number, string>
  /** In a quoted answer, bold marks the span that answers the question. */
  quoted: boolean
}

export function renderAnswer(text: string, { markers, quoted }: Rendering): string {
  // With references on, a line such as "[1]: see above" would vanish.
  const markdown = new MarkdownIt({ html: false, breaks: true }).disable('reference')
  markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url)
  const { escapeHtml } = markdown.utils
  const { rules } = markdown.renderer

  markdown.inline.ruler.after('link', 'marker', (state, silent) => {
    const match = /^\[(\d{1,3})\]/.exec(state.src.slice(state.pos, state.posMax))
    if (!match || !markers.has(Number(match[1]))) return false
    if (!silent) state.push('marker', 'button', 0).meta = Number(match[1])
    state.pos += match[0].length
    return true
  })
  rules.marker = (tokens, index) => {
    const number = tokens[index]!.meta as number
    return `<button type="button" data-citation="${number}" aria-label="${escapeHtml(markers.get(number)!)}">${number}</button>`
  }
  // Loading an image would tell its host who is reading, and what.
  rules.image = (tokens, index) => escapeHtml(tokens[index]!.content)
  rules.link_open = (tokens, index, options, _environment, renderer) => {
    tokens[index]!.attrSet('target', '_blank')
    tokens[index]!.attrSet('rel', 'noopener noreferrer')
    return renderer.renderToken(tokens, index, options)
  }
  if (quoted) {
    rules.strong_open = () => '<mark>'
    rules.strong_close = () => '</mark>'
  }

  return DOMPurify.sanitize(markdown.render(text), {
    USE_PROFILES: { html: true },
    FORBID_TAGS: ['img'],
    ADD_ATTR: ['target'],
  })
}
