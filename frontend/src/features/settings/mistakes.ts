import { isHalfFilled, type SynonymRow } from './draft'
import type { Field } from './groups'

/** A text under `settings.`, and what fills it. */
export interface Mistake {
  text: string
  values: Record<string, string | number>
}

export function findMistake(field: Field, value: unknown): Mistake | undefined {
  if (field.key === 'synonyms') {
    const half = (value as SynonymRow[]).find(isHalfFilled)
    return half && { text: 'synonyms.halfFilled', values: { text: half.phrase.trim() || half.meanings } }
  }
  if (field.key === 'gateThresholds') return outOfRange(Object.values(value!), 0, 1, false)
  if (field.kind === 'integer' || field.kind === 'number')
    return outOfRange([value], field.minimum!, field.maximum!, field.kind === 'integer')

  const max = field.maxLength!
  if (field.kind === 'text') {
    // In code points, as the server counts.
    const { length } = [...(value as string).trim()]
    if (!length || length > max) return { text: 'problems.text', values: { max } }
  }
  if (field.kind === 'list' && (value as string).split('\n').filter((line) => line.trim()).length > max)
    return { text: 'problems.lines', values: { max } }
}

function outOfRange(numbers: unknown[], min: number, max: number, whole: boolean): Mistake | undefined {
  const fits = (one: unknown) => typeof one === 'number' && one >= min && one <= max && (!whole || one % 1 === 0)
  if (!numbers.every(fits)) return { text: whole ? 'problems.whole' : 'problems.range', values: { min, max } }
}
