import type { ColumnOverview, DataSource, Policy, TableOverview } from '@/api/types'

export type Decision = 'allowed' | 'denied' | 'new'

/** Only what the admin has touched, so that it still fits the source after a refresh. */
export interface Edits {
  tables: Map<string, boolean>
  columns: Map<string, Decision>
}

export function noEdits(): Edits {
  return { tables: new Map(), columns: new Map() }
}

export function dotted(table: TableOverview, column: ColumnOverview): string {
  return `${table.name}.${column.name}`
}

export function isAllowed(table: TableOverview, edits: Edits): boolean {
  return edits.tables.get(table.name) ?? table.isAllowed
}

/** In a table that was closed until now, a likely secret starts out denied. */
export function decisionOn(table: TableOverview, column: ColumnOverview, edits: Edits): Decision {
  const suggested = column.isLikelySecret ? 'denied' : 'allowed'
  return edits.columns.get(dotted(table, column)) ?? (column.state === 'closed' ? suggested : column.state)
}

export function namesIn(source: DataSource, edits: Edits) {
  const names = { allowedTables: [] as string[], deniedColumns: [] as string[], allowedColumns: [] as string[] }
  for (const table of source.tables) {
    const open = isAllowed(table, edits)
    if (open) names.allowedTables.push(table.name)
    for (const column of table.columns) {
      const decision = decisionOn(table, column, edits)
      // A column stays denied while its table is closed, so that opening the table again does not expose it.
      if (decision === 'denied' && (open || column.state === 'denied')) names.deniedColumns.push(dotted(table, column))
      if (decision === 'allowed' && open && column.state === 'new') names.allowedColumns.push(dotted(table, column))
    }
  }
  return names satisfies Policy
}

/** The tables and columns that a query may name. */
export function readable(source: DataSource): Map<string, string[]> {
  const allowed = ({ columns }: TableOverview) => columns.filter(({ state }) => state === 'allowed')
  return new Map(
    source.tables
      .filter((table) => table.isAllowed)
      .map((table) => [table.name, allowed(table).map(({ name }) => name)]),
  )
}
