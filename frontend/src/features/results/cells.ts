import type { Cell, ResultTable } from '@/api/types'

/** A number is a `measure` unless it only names something, as an `id` or a `period` (2024, month 3) does. */
export type Role = 'measure' | 'id' | 'period' | 'category'

const DECIMAL = /^(-?)(\d+)(?:\.(\d+))?$/
const PERIOD = /^\d{4}(-\d\d(-\d\d([T ].*)?)?|[- ]?[QW]\d\d?)?$/
const ID_WORDS = new Set(['id', 'key', 'code', 'no', 'nr', 'number', 'zip', 'postcode', 'phone', 'sku'])
const PERIOD_WORDS = new Set(['quarter', 'month', 'week', 'day', 'hour'])
// No person typed a number this long: it is the result of binary arithmetic.
const COMPUTED_DIGITS = 15

export function roleOf({ columns, kinds, rows }: ResultTable, column: number): Role {
  const cells = rows.map((row) => row[column] ?? null).filter((cell) => cell !== null)
  if (kinds[column] === 'date') return 'period'
  if (kinds[column] !== 'number') {
    const dated = cells.every((cell) => PERIOD.test(String(cell)) && isYear(String(cell).slice(0, 4)))
    return cells.length && dated ? 'period' : 'category'
  }
  if (!cells.every((cell) => /^\d+$/.test(String(cell)))) return 'measure'
  const words = wordsOf(columns[column]!)
  if (ID_WORDS.has(words.at(-1)!) && !words.includes('count')) return 'id'
  const leads = column === 0 && kinds.includes('number', 1)
  if (cells.every(isYear) && (leads || words.includes('year'))) return 'period'
  return PERIOD_WORDS.has(words.at(-1)!) && !words.includes('per') && column < columns.length - 1 ? 'period' : 'measure'
}

/** Writes the cells of one column for reading. */
export function formatterOf(table: ResultTable, column: number, locale: string): (cell: NonNullable<Cell>) => string {
  if (table.kinds[column] !== 'number' || roleOf(table, column) !== 'measure') return String
  const plain = new Intl.NumberFormat('en', { useGrouping: false, maximumSignificantDigits: 17 })
  const digitsOf = (cell: Cell) => (typeof cell === 'number' ? plain.format(withoutNoise(cell)) : String(cell))
  const numbers = table.rows.map((row) => digitsOf(row[column] ?? null)).filter((digits) => DECIMAL.test(digits))
  const decimals = Math.max(0, ...numbers.map(decimalsOf))
  const format = new Intl.NumberFormat(locale, { useGrouping: !numbers.every(isYear) })
  const point = format.formatToParts(0.5).find(({ type }) => type === 'decimal')!.value
  return (cell) => {
    const [, sign, whole, fraction = ''] = DECIMAL.exec(digitsOf(cell)) ?? []
    if (!whole) return String(cell)
    // Amounts of money line up; a long fraction does not pad its neighbours.
    const padded = fraction.padEnd(decimals <= 2 ? decimals : 0, '0')
    return sign + format.format(BigInt(whole)) + (padded && point + padded)
  }
}

/** Empty cells come last in either direction. */
export function sortRows({ rows, kinds }: ResultTable, column: number, descending: boolean, locale: string): Cell[][] {
  const numeric = kinds[column] === 'number'
  const collator = new Intl.Collator(locale, { numeric: kinds[column] !== 'date' })
  const compare = numeric ? compareNumbers : collator.compare
  const isEmpty = (row: Cell[]) => row[column] === null || (numeric && Number.isNaN(Number(row[column])))
  const filled = rows.filter((row) => !isEmpty(row))
  filled.sort((one, other) => compare(String(one[column]), String(other[column])) * (descending ? -1 : 1))
  return [...filled, ...rows.filter(isEmpty)]
}

function compareNumbers(one: string, other: string): number {
  if (Number(one) !== Number(other)) return Number(one) < Number(other) ? -1 : 1
  if (!DECIMAL.test(one) || !DECIMAL.test(other)) return 0
  const scale = Math.max(decimalsOf(one), decimalsOf(other))
  const whole = (digits: string) => BigInt(digits.replace('.', '') + '0'.repeat(scale - decimalsOf(digits)))
  return Math.sign(Number(whole(one) - whole(other)))
}

function withoutNoise(value: number): number {
  const significant = Math.abs(value).toExponential().indexOf('e') - 1
  if (significant < COMPUTED_DIGITS) return value
  return Number(Math.abs(value) < 1 ? value.toPrecision(4) : value.toFixed(4))
}

function decimalsOf(digits: string): number {
  return digits.split('.')[1]?.length ?? 0
}

function isYear(cell: Cell): boolean {
  return /^(1[89]|2[01])\d\d$/.test(String(cell))
}

function wordsOf(name: string): string[] {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\d]+/u)
}
