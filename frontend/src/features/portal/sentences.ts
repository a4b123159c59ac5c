import type { Token } from 'markdown-it'

/** One character of running text, or one other inline token. */
interface Unit {
  parent: Token
  token: Token
  text: string
  sentence?: number
}

const NOT_LETTERS = /[^\p{L}\p{N}]/gu
const OPENS = /^[\p{Sc}\p{Ps}\p{Pi}"'¿¡]$/u
const CLOSES = /^[^\p{L}\p{N}\p{Ps}\p{Pi}\s]$/u
const CLOSES_AFTER_SPACE = /^[%€.!?»]$/

/**
 * Finds each sentence in a parsed answer, in order. Its text gets the sentence's index as `meta`, and a `verdict` token
 * follows it. Only letters and digits are compared, since markers and formatting may stand anywhere in a sentence.
 * Returns the indexes that were found.
 */
export function markSentences(
  answer: Token[],
  sentences: Token[][],
  create: (type: string, content: string, sentence?: number) => Token,
): Set<number> {
  const units = split(answer)
  const letters = lettersOf(units)
  const unitAt = units.flatMap(({ text }, index) => Array<number>(text.replace(NOT_LETTERS, '').length).fill(index))
  const ends = new Map<Unit, number>()
  let from = 0
  sentences.forEach((tokens, sentence) => {
    const wanted = lettersOf(split(tokens))
    const start = wanted ? letters.indexOf(wanted, from) : -1
    if (start < 0) return
    from = start + wanted.length
    const stretch = units.slice(firstOf(units, unitAt[start]!), lastOf(units, unitAt[from - 1]!) + 1)
    for (const unit of stretch) unit.sentence ??= sentence
    ends.set(stretch.at(-1)!, sentence)
  })

  for (const { parent } of units) parent.children = []
  for (const unit of units) {
    const children = unit.parent.children!
    const previous = children.at(-1)
    if (unit.token.type !== 'text') children.push(unit.token)
    else if (previous?.type === 'text' && previous.meta === unit.sentence) previous.content += unit.text
    else children.push(create('text', unit.text, unit.sentence))
    if (ends.has(unit)) children.push(create('verdict', '', ends.get(unit)))
  }
  return new Set(ends.values())
}

function split(tokens: Token[]): Unit[] {
  return tokens.flatMap((parent) =>
    (parent.children ?? []).flatMap((token) =>
      (token.type === 'text' ? [...token.content] : [token.content]).map((text) => ({ parent, token, text })),
    ),
  )
}

function lettersOf(units: Unit[]): string {
  return units.map(({ text }) => text.replace(NOT_LETTERS, '')).join('')
}

function firstOf(units: Unit[], firstLetter: number): number {
  let first = firstLetter
  while (units[first - 1]?.parent === units[first]!.parent && OPENS.test(units[first - 1]!.text)) first--
  return first
}

/** Takes in the closing punctuation, the end of any formatting, and the markers. */
function lastOf(units: Unit[], lastLetter: number): number {
  let last = lastLetter
  for (;;) {
    const spaced = /^\s$/.test(units[last + 1]?.text ?? '')
    const at = last + (spaced ? 2 : 1)
    const next = units[at]
    if (!next || next.parent !== units[last]!.parent) return last
    const { type, nesting } = next.token
    if (type !== 'marker' && nesting >= 0 && !(spaced ? CLOSES_AFTER_SPACE : CLOSES).test(next.text)) return last
    last = at
  }
}
