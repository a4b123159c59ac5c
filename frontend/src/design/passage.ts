/** A stretch of a passage, split around the part that is highlighted. */
export interface Stretch {
  before: string
  marked: string
  after: string
}

export interface Item {
  depth: number
  marker: string
  text: Stretch
}

export type Block = { text: Stretch } | { items: Item[] } | { header: Stretch[]; rows: Stretch[][] }

const RULE = /^\|( --- \|)+$/
const ITEM = /^((?: {2})*)(-|\d+\.) /

/** Splits a passage into paragraphs, lists and tables, and highlights the first place where `quote` stands. */
export function layOut(text: string, quote = ''): Block[] {
  const from = text.indexOf(quote)
  const to = from < 0 ? from : from + quote.length

  function stretch({ part, start }: Part): Stretch {
    const [first, last] = [Math.max(0, from - start), Math.max(0, to - start)]
    return { before: part.slice(0, first), marked: part.slice(first, last), after: part.slice(last) }
  }

  function item({ part, start }: Part): Item {
    const [opening, indent = '', marker = ''] = ITEM.exec(part)!
    const text = stretch({ part: part.slice(opening.length), start: start + opening.length })
    return { depth: indent.length / 2, marker, text }
  }

  return split({ part: text, start: 0 }, '\n\n').map((block) => {
    const lines = split(block, '\n')
    if (lines.every(({ part }) => ITEM.test(part))) return { items: lines.map(item) }
    const [header, rule, ...rows] = lines
    const isTable = header && rule && RULE.test(rule.part) && [header, ...rows].every(isRow)
    return isTable
      ? { header: cells(header).map(stretch), rows: rows.map((row) => cells(row).map(stretch)) }
      : { text: stretch(block) }
  })
}

/** The text without blank lines, and without the bars and rule of a table. */
export function flatten(text: string): string {
  return split({ part: text, start: 0 }, '\n')
    .filter(({ part }) => part && !RULE.test(part))
    .map((line) =>
      isRow(line)
        ? cells(line)
            .map(({ part }) => part)
            .filter(Boolean)
            .join(' · ')
        : line.part,
    )
    .join('\n')
}

interface Part {
  part: string
  start: number
}

function isRow({ part }: Part): boolean {
  return part.startsWith('| ') && part.endsWith(' |')
}

function cells({ part, start }: Part): Part[] {
  return split({ part: part.slice(2, -2), start: start + 2 }, ' | ')
}

function split(whole: Part, separator: string): Part[] {
  let next = whole.start
  return whole.part.split(separator).map((part) => {
    const start = next
    next += part.length + separator.length
    return { part, start }
  })
}
