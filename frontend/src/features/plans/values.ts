import type { PlanParameter } from '@/api/types'
import type { Field, Schema } from '@/features/forms/fields'

const SCHEMAS: Record<string, Schema> = {
  text: { type: 'string' },
  date: { type: 'string', format: 'date' },
  list: { type: 'array', items: { type: 'string' } },
}

/** So that a plan's parameters are given in the same fields as a tool's arguments. */
export function schemaOf(parameters: PlanParameter[]): Schema {
  const describe = ({ type = 'text', choices, description }: PlanParameter): Schema => ({
    ...(type === 'choice' ? { enum: choices } : (SCHEMAS[type] ?? { type })),
    description,
  })
  return {
    properties: Object.fromEntries(parameters.map((one) => [one.name, describe(one)])),
    required: parameters.filter((one) => one.required !== false && one.default == null).map(({ name }) => name),
  }
}

export function toTyped(value: unknown): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '')
}

/** What is not of the field's type stays text: it is a placeholder, or the server says what is wrong with it. */
export function fromTyped(typed: string, field: Field): unknown {
  if (!typed) return undefined
  if (field.kind === 'choice') return field.options.find((option) => toTyped(option) === typed.trim()) ?? typed.trim()
  return field.kind === 'text' ? typed : jsonOrText(typed.trim())
}

export function jsonOrText(typed: string): unknown {
  try {
    const value: unknown = JSON.parse(typed)
    // As a number it would lose its last digits.
    return Number.isInteger(value) && !Number.isSafeInteger(value) ? typed : value
  } catch {
    return typed
  }
}
