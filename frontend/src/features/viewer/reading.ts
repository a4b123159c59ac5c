import type { Chunk } from '@/api/types'
import { layOut, type Block, type Stretch } from '@/design/passage'

export interface Section {
  /** Where in the file the section stands, if that differs from the section before. */
  place?: string
  /** The headings that begin here. Level 0 is the title. */
  headings: { text: string; level: number }[]
  blocks: Block[]
  /** Whether it holds the passage that was asked for. */
  cited: boolean
}

/** The passage to show, and the words to highlight in it. */
export interface Target {
  position: number
  quote: string
}

/** Joins passages into the document that they were cut from, without what was repeated above each piece. */
export function rejoin(chunks: Chunk[], placeOf: (chunk: Chunk) => string, target?: Target): Section[] {
  const sections: Section[] = []
  let previous: Chunk | undefined
  for (const chunk of chunks) {
    const cited = chunk.position === target?.position
    const place = previous && placeOf(previous) === placeOf(chunk) ? undefined : placeOf(chunk)
    const firstNew = chunk.heading.findIndex((text, level) => text !== previous?.heading[level])
    const headings = firstNew < 0 ? [] : chunk.heading.map((text, level) => ({ text, level })).slice(firstNew)
    const blocks = layOut(chunk.text, cited ? target.quote : undefined)
    const last = sections.at(-1)
    // A passage with nothing to highlight is scrolled to by its section, so it begins one.
    if (!last || place !== undefined || headings.length || (cited && !target.quote))
      sections.push({ place, headings, blocks, cited })
    else {
      carryOn(last.blocks, blocks)
      last.cited ||= cited
    }
    previous = chunk
  }
  return sections
}

function carryOn(blocks: Block[], next: Block[]) {
  const last = blocks.at(-1)!
  const [first, ...rest] = repeatsLeadIn(blocks, next) ? next.slice(1) : next
  if (!first) return
  if ('rows' in last && 'rows' in first && last.header.map(whole).join('|') === first.header.map(whole).join('|'))
    last.rows.push(...first.rows)
  else if ('items' in last && 'items' in first) {
    const [opening, child] = first.items
    const parent = last.items.findLast(({ depth }) => depth === opening!.depth)
    const repeatsParent =
      parent && child && child.depth > parent.depth && whole(parent.text) === unmarked(opening!.text)
    last.items.push(...first.items.slice(repeatsParent ? 1 : 0))
  } else blocks.push(first)
  blocks.push(...rest)
}

function repeatsLeadIn(blocks: Block[], [first, second]: Block[]): boolean {
  if (!first || !second || !('text' in first) || 'text' in second || 'text' in blocks.at(-1)!) return false
  const leadIn = blocks.findLast((block) => 'text' in block)
  return !!leadIn && !first.text.marked && whole(leadIn.text).endsWith(whole(first.text))
}

function whole({ before, marked, after }: Stretch): string {
  return before + marked + after
}

function unmarked(stretch: Stretch): string | undefined {
  return stretch.marked ? undefined : whole(stretch)
}
