import type { Field } from './fields'

/** What has been typed: a text for one control, a list's items, or an object's fields in their order. */
export type Entry = string | Entry[]

/** The last part of a problem's text key, and what fills it. */
export interface Problem {
  text: 'required' | 'number' | 'whole' | 'minimum' | 'maximum' | 'json'
  limit?: number
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i
const WHOLE = /^-?(0|[1-9]\d*)$/

/** An optional field starts empty, so that nothing is sent that was not typed. */
export function firstEntry(field: Field, value = field.required ? field.default : undefined): Entry {
  if (field.kind === 'object')
    return field.fields.map((one) => firstEntry(field.required ? one : { ...one, required: false }))
  if (field.kind === 'list') return Array.isArray(value) ? value.map((one) => firstEntry(field.item, one)) : []
  if (value === undefined || value === null || field.kind === 'time') return ''
  return field.kind === 'text' || field.kind === 'date' ? String(value) : JSON.stringify(value)
}

/** A form that starts with `values`, and elsewhere with the defaults, also those of optional fields. */
export function filledEntry(root: Field, values: Record<string, unknown>): Entry {
  if (root.kind !== 'object') return JSON.stringify(values)
  return root.fields.map((one) => firstEntry(one, Object.hasOwn(values, one.name) ? values[one.name] : one.default))
}

/** The server's complaints, keyed by field name, at the paths of the fields. `rest` are those that name none. */
export function placed(root: Field, errors: Record<string, string>): { found: Map<string, string>; rest: string[] } {
  const names = root.kind === 'object' ? root.fields.map(({ name }) => name) : []
  const found = new Map<string, string>()
  const rest: string[] = []
  for (const [name, text] of Object.entries(errors))
    if (names.includes(name)) found.set(`/${names.indexOf(name)}`, text)
    else rest.push(text)
  return { found, rest }
}

export function isBlank(entry: Entry): boolean {
  return typeof entry === 'string' ? !entry.trim() : entry.every(isBlank)
}

/** The value as JSON text, in which a long number keeps its digits. Problems are keyed by the indexes that lead to them. */
export function toJson(root: Field, typed: Entry): { json: string; problems: Map<string, Problem> } {
  const problems = new Map<string, Problem>()

  function write(field: Field, entry: Entry, path: string): string | undefined {
    if (!field.required && isBlank(entry)) return undefined
    if (field.kind === 'list')
      return `[${(entry as Entry[]).map((one, index) => write(field.item, one, `${path}/${index}`)).join(',')}]`
    if (field.kind === 'object') {
      const members = field.fields.flatMap((one, index) => {
        const value = write(one, entry[index]!, `${path}/${index}`)
        return value === undefined ? [] : `${JSON.stringify(one.name)}:${value}`
      })
      return `{${members.join(',')}}`
    }
    const text = field.kind === 'number' ? plainNumber(entry as string) : (entry as string)
    const problem = findProblem(field, text)
    if (problem) return void problems.set(path, problem)
    if (field.kind === 'time') return JSON.stringify(new Date(text))
    return field.kind === 'text' || field.kind === 'date' ? JSON.stringify(text) : text
  }

  return { json: write(root, typed, '') ?? '{}', problems }
}

function plainNumber(typed: string): string {
  return typed
    .normalize('NFKC')
    .trim()
    .replace(/^\+/, '')
    .replace(/^(-?)0+(?=\d)/, '$1')
    .replace(/^(-?)\./, '$10.')
}

function findProblem(field: Field, text: string): Problem | undefined {
  if (isBlank(text)) return { text: 'required' }
  if (field.kind === 'number') {
    const { whole, minimum = -Infinity, maximum = Infinity } = field
    if (!(whole ? WHOLE : NUMBER).test(text)) return { text: whole ? 'whole' : 'number' }
    if (Number(text) < minimum) return { text: 'minimum', limit: minimum }
    if (Number(text) > maximum) return { text: 'maximum', limit: maximum }
  }
  if (field.kind !== 'json') return undefined
  try {
    JSON.parse(text)
  } catch {
    return { text: 'json' }
  }
}
