import type { PlanDefinition, PlanForm, PlanParameter, PlanStep } from '@/api/types'

import { jsonOrText, toTyped } from './values'

export const TYPES = ['text', 'number', 'integer', 'boolean', 'date', 'choice', 'list'] as const
export const KINDS = ['ask', 'tool', 'plan', 'form'] as const

export type Kind = (typeof KINDS)[number]
/** A plan as it is being typed. */
export type Draft = ReturnType<typeof toDraft>
export type StepDraft = ReturnType<typeof toStepDraft>
export type ParameterDraft = ReturnType<typeof toParameterDraft>

export const lines = (typed: string) => typed.split('\n').flatMap((line) => line.trim() || [])
const asJson = (value: unknown) => (value == null ? '' : JSON.stringify(value, null, 2))

export function unusedName(stem: string, taken: string[]): string {
  let number = 1
  while (taken.includes(`${stem}${number}`)) number++
  return `${stem}${number}`
}

export function toParameterDraft(parameter: PlanParameter) {
  const preset = parameter.default ?? ''
  return {
    key: Symbol(),
    name: parameter.name,
    type: parameter.type ?? 'text',
    label: parameter.label ?? '',
    description: parameter.description ?? '',
    required: parameter.required ?? true,
    default: Array.isArray(preset) ? preset.join('\n') : toTyped(preset),
    choices: parameter.choices?.join('\n') ?? '',
  }
}

export function toStepDraft(step: PlanStep) {
  const kind = KINDS.find((one) => step[one] != null) ?? 'ask'
  return {
    key: Symbol(),
    kind,
    id: step.id ?? '',
    title: step.title ?? '',
    after: [...(step.after ?? [])],
    /** The question, the name of the tool or the plan, or the form's title. */
    subject: step[kind] ?? '',
    instructions: step.instructions ?? '',
    tools: step.tools ?? [],
    collections: step.collections ?? [],
    dataSource: step.dataSource ?? '',
    lookIn: (step.lookIn ?? '') as string,
    model: step.model ?? '',
    serviceGroup: step.serviceGroup ?? '',
    values: { ...(kind === 'tool' ? step.arguments : step.parameters) },
    description: step.description ?? '',
    fields: (step.fields ?? []).map(toParameterDraft),
  }
}

export function toDraft(plan: Partial<PlanDefinition | PlanForm>) {
  return {
    name: plan.name ?? '',
    serviceGroup: plan.serviceGroup ?? 'default',
    toolName: plan.toolName ?? '',
    description: plan.description ?? '',
    parameters: (plan.parameters ?? []).map(toParameterDraft),
    steps: (plan.steps ?? []).map(toStepDraft),
    result: { text: plan.result?.text ?? '', value: asJson(plan.result?.value), schema: asJson(plan.result?.schema) },
  }
}

function fromParameterDraft({ name, type, label, description, required, ...typed }: ParameterDraft): PlanParameter {
  const choices = type === 'choice' || type === 'list' ? lines(typed.choices) : []
  return { name, type, label, description, required, choices, default: readDefault(type, typed.default) }
}

function readDefault(type: ParameterDraft['type'], typed: string): unknown {
  if (!typed.trim()) return undefined
  if (type === 'list') return /^<<[^<>]+>>$/.test(typed.trim()) ? typed.trim() : lines(typed)
  return ['number', 'integer', 'boolean'].includes(type) ? jsonOrText(typed) : typed
}

function fromStepDraft({ id, title, after, kind, subject, ...own }: StepDraft): PlanStep {
  const byKind = {
    ask: {
      instructions: own.instructions,
      tools: own.tools,
      collections: own.collections,
      dataSource: own.dataSource || undefined,
      lookIn: (own.lookIn || undefined) as PlanStep['lookIn'],
      model: own.model.trim() || undefined,
    },
    tool: { arguments: own.values },
    plan: { serviceGroup: own.serviceGroup || undefined, parameters: own.values },
    form: { description: own.description, fields: own.fields.map(fromParameterDraft) },
  }
  return { id, title, after, [kind]: subject, ...byKind[kind] }
}

/** `unreadable` names the parts of the result that are not JSON. The plan lacks them, so it must not be saved. */
export function fromDraft({ parameters, steps, result: typed, ...details }: Draft) {
  const unreadable: string[] = []
  function read(part: 'value' | 'schema') {
    const text = typed[part].trim()
    const value = text ? jsonOrText(text) : undefined
    const isObject = typeof value === 'object' && !Array.isArray(value)
    if (!text || (part === 'schema' ? isObject : value !== text || text.startsWith('<<'))) return value
    unreadable.push(part)
  }
  const result = {
    text: typed.text.trim() ? typed.text : undefined,
    value: read('value'),
    schema: read('schema') as Record<string, unknown> | undefined,
  }
  const plan: PlanForm = {
    ...details,
    parameters: parameters.map(fromParameterDraft),
    steps: steps.map(fromStepDraft),
    result: Object.values(result).some((part) => part !== undefined) ? result : null,
  }
  return { plan, unreadable }
}
