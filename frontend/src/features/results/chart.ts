import type { Cell, ResultTable } from '@/api/types'

import { roleOf } from './cells'

const MOST_SERIES = 8
const MOST_CATEGORIES = 25
const MOST_BARS = 60
// A measure this much smaller than the largest would lie flat on a shared scale.
const OWN_SCALE_RATIO = 20

export interface Series {
  name: string
  /** The column that its values come from. */
  column: number
  /** One for each label. */
  cells: Cell[]
  scale: 0 | 1
}

export interface Chart {
  type: 'bar' | 'line'
  /** The names of the columns that are drawn, and of those that they are split by. */
  measures: string[]
  groupings: string[]
  labels: string[]
  series: Series[]
  /** Some labels or series did not fit. */
  isPartial: boolean
}

/** The chart that suits a result, if one does. `nameOf` words a cell as a label. */
export function chooseChart(table: ResultTable, nameOf: (cell: Cell) => string): Chart | undefined {
  const layout = layOut(table)
  if (!layout) return
  const { measures, along, across, isTime } = layout
  const labelOf = (row: Cell[], columns: number[]) => columns.map((column) => nameOf(row[column] ?? null)).join(' · ')
  const rows = isTime ? inTimeOrder(table.rows, along[0]!) : table.rows
  const labels = [...new Set(rows.map((row) => labelOf(row, along)))]

  const groups = new Map<string, Map<string, Cell[]>>()
  for (const row of rows) {
    const group = groups.get(labelOf(row, across)) ?? new Map<string, Cell[]>()
    // Two rows for one point: these are records, and adding them up would show what nobody asked for.
    if (group.has(labelOf(row, along))) return
    groups.set(labelOf(row, across), group.set(labelOf(row, along), row))
  }
  const all = [...groups].flatMap(([group, byLabel]) =>
    measures.map((column) => ({
      name: [group, (!across.length || measures.length > 1) && table.columns[column]].filter(Boolean).join(' · '),
      column,
      cells: labels.map((label) => byLabel.get(label)?.[column] ?? null),
    })),
  )
  const largest = all.toSorted((one, other) => peak(other.cells) - peak(one.cells)).slice(0, MOST_SERIES)
  const room = isTime ? labels.length : Math.min(MOST_CATEGORIES, Math.floor(MOST_BARS / largest.length))
  const peaks = new Map(measures.map((column) => [column, peak(rows.map((row) => row[column] ?? null))]))
  const highest = Math.max(...peaks.values())
  if (labels.length < 2 || !highest) return

  return {
    type: isTime ? 'line' : 'bar',
    measures: measures.map((column) => table.columns[column]!),
    groupings: [...along, ...across].map((column) => table.columns[column]!),
    labels: labels.slice(0, room),
    series: all
      .filter((series) => largest.includes(series))
      .map((series) => ({
        ...series,
        cells: series.cells.slice(0, room),
        scale: peaks.get(series.column)! * OWN_SCALE_RATIO < highest ? 1 : 0,
      })),
    isPartial: labels.length > room || all.length > largest.length,
  }
}

export function plotted(cell: Cell): number | null {
  return cell !== null && Number.isFinite(Number(cell)) ? Number(cell) : null
}

/** Which columns are drawn, which run `along` the axis, and which split the values `across` series. */
function layOut(table: ResultTable) {
  const roles = table.columns.map((_, column) => roleOf(table, column))
  const isGrouped = /\bgroup\s+by\b/i.test(table.sql)
  // A count for each rating: the grouping is a number too.
  if (isGrouped && !roles.some((role) => role !== 'measure')) roles[0] = 'category'
  const having = (...wanted: string[]) => roles.flatMap((role, column) => (wanted.includes(role) ? [column] : []))
  const variety = (column: number) => new Set(table.rows.map((row) => row[column])).size

  const measures = having('measure')
  if (!measures.length || (!isGrouped && roles.length - measures.length !== 1)) return
  const named = having('category', 'period').filter((column) => variety(column) > 1)
  const groupings = named.length || !isGrouped ? named : having('id')
  if (!groupings.length || groupings.length > 3) return

  const [time] = groupings.filter((column) => roles[column] === 'period').sort((a, b) => variety(b) - variety(a))
  const first = time ?? groupings[0]!
  const others = groupings.filter((column) => column !== first)
  // Groupings that seldom repeat, such as a first and a last name, describe one thing.
  const crosses = others.length > 0 && variety(first) <= table.rows.length * 0.75
  if (others.length && !crosses) return { measures, along: groupings, across: [], isTime: false }
  return { measures, along: [first], across: others, isTime: time !== undefined }
}

function inTimeOrder(rows: Cell[][], column: number): Cell[][] {
  return rows.filter((row) => row[column] !== null).sort((one, other) => (one[column]! < other[column]! ? -1 : 1))
}

function peak(cells: Cell[]): number {
  return Math.max(0, ...cells.map((cell) => Math.abs(plotted(cell) ?? 0)))
}
