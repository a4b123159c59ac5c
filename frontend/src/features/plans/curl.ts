import type { PlanParameter } from '@/api/types'

interface Callable {
  toolName: string
  serviceGroup: string
  parameters?: PlanParameter[] | null
}

/** Inside single quotes a shell gives no character a meaning, save the closing quote. */
const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`

function example({ type, choices, default: preset }: PlanParameter, word: string): unknown {
  const today = new Date().toISOString().slice(0, 10)
  const byType = { text: word, number: 1.5, integer: 1, boolean: true, date: today, choice: choices?.[0] }
  return preset ?? (type === 'list' ? [choices?.[0] ?? word] : byType[type ?? 'text'])
}

/** A command for a POSIX shell that runs the plan. `word` stands in for each text that has no default. */
export function curlExample(address: string, { toolName, serviceGroup, parameters }: Callable, word: string): string {
  const values = Object.fromEntries((parameters ?? []).map((one) => [one.name, example(one, word)]))
  return [
    `curl ${quoted(address)}`,
    '-H "Authorization: Bearer $CITEWELL_KEY"',
    "-H 'Content-Type: application/json'",
    `-d ${quoted(JSON.stringify({ toolName, serviceGroup, parameters: values }))}`,
  ].join(' \\\n  ')
}
