import type { Draft, StepDraft } from './draft'

// As the server reads them: the name, and then the path to a part of its value.
const PLACEHOLDER = /<< {0,4}([\p{L}\p{N}_][^<>\n.]*)(\.[^<>\n]*)?>>/gu

export const isName = (name: string) => /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*$/u.test(name)

function mapTexts<Value>(value: Value, change: (text: string) => string): Value {
  if (typeof value === 'string') return change(value) as Value
  if (Array.isArray(value)) return value.map((one) => mapTexts(one, change)) as Value
  if (!value || typeof value !== 'object') return value
  return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, mapTexts(one, change)])) as Value
}

/** The names that a step's placeholders use. */
export function namedIn({ subject, instructions, values, description, fields }: StepDraft): string[] {
  const texts: string[] = []
  mapTexts([subject, instructions, values, description, fields.map((one) => one.default)], (text) => {
    texts.push(text)
    return text
  })
  return [...texts.join('\n').matchAll(PLACEHOLDER)].map(([, name]) => name!.trim())
}

export function waitsFor(step: StepDraft, steps: StepDraft[]): StepDraft[] {
  const names = [...step.after, ...namedIn(step)]
  return steps.filter(({ id }) => names.includes(id))
}

/** The steps of one stage run together. Those in a cycle, and those that wait for them, are in none. */
export function stagesOf(steps: StepDraft[]): StepDraft[][] {
  const needs = new Map(steps.map((step) => [step, waitsFor(step, steps)]))
  const stages: StepDraft[][] = []
  for (;;) {
    const ready = steps.filter((step) => needs.get(step)?.every((other) => !needs.has(other)))
    if (!ready.length) return stages
    ready.forEach((step) => needs.delete(step))
    stages.push(ready)
  }
}

/** `from` and `to` are a name, or a form's id and one of its fields: `confirm.amount`. */
export function rename(draft: Draft, from: string, to: string) {
  const change = (text: string) =>
    text.replace(PLACEHOLDER, (whole, name: string, path = '') => {
      const named = name.trim() + path.trim()
      return `${named}.`.startsWith(`${from}.`) ? `<<${to}${named.slice(from.length)}>>` : whole
    })
  for (const step of draft.steps) {
    const { subject, instructions, values, description } = step
    Object.assign(step, mapTexts({ subject, instructions, values, description }, change))
    step.after = step.after.map((id) => (id === from ? to : id))
    for (const field of step.fields) field.default = change(field.default)
  }
  Object.assign(draft.result, mapTexts({ text: draft.result.text, value: draft.result.value }, change))
}

/** What can be inserted once these steps have run. */
export function placeholdersOf(draft: Draft, steps: StepDraft[]): string[] {
  const ofStep = ({ id, kind, fields }: StepDraft) => [
    id,
    ...(kind === 'tool' || kind === 'plan' ? [`${id}.*`] : fields.map(({ name }) => `${id}.${name}`)),
  ]
  const parameters = draft.parameters.map(({ name }) => name)
  return [...new Set([...parameters, ...steps.filter(({ id }) => id).flatMap(ofStep), 'files'])].filter(Boolean)
}
