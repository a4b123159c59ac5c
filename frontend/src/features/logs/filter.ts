/** A filter as it is typed: an empty text is no condition, and `from` and `to` are days. */
export type Filter = Record<'text' | 'from' | 'to', string> & Record<string, string>

/** The days are the viewer's own, and both count in full. */
export function toQuery({ from, to, ...words }: Filter): Record<string, string> {
  const given = { ...words, since: midnight(from, 0), until: midnight(to, 1) }
  return Object.fromEntries(Object.entries(given).flatMap(([name, text]) => (text.trim() ? [[name, text.trim()]] : [])))
}

function midnight(day: string, daysLater: number): string {
  const date = new Date(`${day}T00:00`)
  date.setDate(date.getDate() + daysLater)
  // A year passes through 0002, 0020 and 0202 while it is typed.
  return date.getFullYear() >= 1000 && date.getFullYear() < 9999 ? date.toISOString() : ''
}
