/** The part of JSON schema that a form can show. The server checks the rest. */
export interface Schema {
  $ref?: string
  allOf?: Schema[]
  anyOf?: Schema[]
  oneOf?: Schema[]
  type?: string | string[]
  title?: string
  description?: string
  format?: string
  default?: unknown
  const?: unknown
  enum?: unknown[]
  items?: Schema
  properties?: Record<string, Schema>
  required?: string[]
  minimum?: number
  maximum?: number
}

export type Field = { name: string; label: string; hint?: string; required: boolean; default?: unknown } & (
  | { kind: 'text' | 'date' | 'time' | 'boolean' | 'json' }
  | { kind: 'number'; whole: boolean; minimum?: number; maximum?: number }
  | { kind: 'choice'; options: unknown[] }
  | { kind: 'list'; item: Field }
  | { kind: 'object'; fields: Field[] }
)

const DEEPEST = 5
const FORMATS: Record<string, 'date' | 'time'> = { date: 'date', 'date-time': 'time' }

/** What has no control of its own, such as a union or a recursive type, is typed as JSON. */
export function toField(root: Schema): Field {
  function build(given: Schema, name: string, required: boolean, within: unknown[]): Field {
    const schema = simplified(given, root)
    const { properties, items, minimum, maximum } = schema
    const common = { name, label: given.title ?? name, hint: schema.description, required, default: schema.default }
    const types = [schema.type ?? (properties ? 'object' : [])].flat().filter((type) => type !== 'null')
    const type = types.length === 1 ? types[0] : undefined
    const options = 'const' in schema ? [schema.const] : schema.enum
    const inner = properties ?? items
    const nests = inner && within.length < DEEPEST && !within.includes(inner)

    if (options) return { ...common, kind: 'choice', options }
    if (type === 'string') return { ...common, kind: FORMATS[schema.format ?? ''] ?? 'text' }
    if (type === 'boolean') return { ...common, kind: 'boolean' }
    if (type === 'number' || type === 'integer')
      return { ...common, kind: 'number', whole: type === 'integer', minimum, maximum }
    if (type === 'array' && items && nests)
      return { ...common, kind: 'list', item: build(items, name, true, [...within, inner]) }
    if (type === 'object' && properties && nests && (!within.length || Object.keys(properties).length)) {
      const fields = Object.entries(properties).map(([key, one]) =>
        build({ ...one }, key, Array.isArray(schema.required) && schema.required.includes(key), [...within, inner]),
      )
      return { ...common, kind: 'object', fields }
    }
    return { ...common, kind: 'json' }
  }
  return build(root, '', true, [])
}

/** Follows references, and takes "this or null" for "this". */
function simplified(schema: Schema, root: Schema, hops = 0): Schema {
  const { $ref, allOf, anyOf, oneOf, ...own } = schema
  const members = (allOf ?? anyOf ?? oneOf ?? []).filter(({ type }) => type !== 'null')
  const inner = $ref ? pointedAt($ref, root) : members.length === 1 ? members[0] : undefined
  return inner && hops < DEEPEST ? { ...simplified({ ...inner }, root, hops + 1), ...own } : own
}

function pointedAt(reference: string, root: Schema): Schema | undefined {
  if (!reference.startsWith('#')) return undefined
  const keys = reference.split('/').slice(1)
  return keys.reduce<unknown>(
    (at, key) => (at as Record<string, unknown> | undefined)?.[key.replaceAll('~1', '/').replaceAll('~0', '~')],
    root,
  ) as Schema | undefined
}
