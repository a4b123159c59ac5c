import { expect, test } from 'vitest'

import type { PlanForm } from '@/api/types'

import { fromDraft, toDraft } from './draft'
import { rename, stagesOf } from './references'
import { fromTyped } from './values'

const PLAN: PlanForm = {
  name: 'Invoice',
  parameters: [
    { name: 'sum', type: 'number', default: 0 },
    { name: 'summary', type: 'list', choices: ['a', 'b, c'], default: ['b, c'], required: false },
    { name: 'urgent', type: 'boolean', default: false },
  ],
  steps: [
    { id: 'policy', ask: 'Is << sum>> allowed for <<summary.0>>?', lookIn: 'documents', collections: ['Travel'] },
    { id: 'spend', tool: 'ledger', arguments: { code: '007', range: { over: ['<<sum>>', 1, null] } } },
    { id: 'confirm', form: 'Pay?', fields: [{ name: 'items', type: 'list', default: '<<spend.items>>' }] },
    { id: 'pay', plan: 'pay', serviceGroup: 'bank', parameters: { items: '<<confirm.items>>' }, after: ['policy'] },
  ],
  result: { value: { paid: '<<pay.*>>' }, schema: { type: 'object' } },
}
const ids = (plan: PlanForm) => stagesOf(toDraft(plan).steps).map((stage) => stage.map(({ id }) => id))

test('a plan that is opened and saved is the same plan', () => {
  expect(fromDraft(toDraft(PLAN))).toMatchObject({ plan: PLAN, unreadable: [] })
})

test('a result that is not JSON is named, and a lone placeholder needs no quotes', () => {
  const typed = (value: string, schema: string) => fromDraft({ ...toDraft(PLAN), result: { text: '', value, schema } })
  expect(typed('{"a": <<sum>>}', '[]').unreadable).toEqual(['value', 'schema'])
  expect(typed('<<spend.*>>', '').plan.result).toEqual({ value: '<<spend.*>>' })
})

test('steps that do not name each other run together, and a cycle never runs', () => {
  expect(ids(PLAN)).toEqual([['policy', 'spend'], ['confirm'], ['pay']])
  expect(
    ids({
      ...PLAN,
      steps: [
        { id: 'a', ask: '<<b>>' },
        { id: 'b', ask: '<<a>>' },
        { id: 'c', ask: 'x' },
      ],
    }),
  ).toEqual([['c']])
})

test('a new name reaches every use of the old one, and no longer name', () => {
  const draft = toDraft(PLAN)
  rename(draft, 'sum', 'montant_dû')
  rename(draft, 'policy', 'rules')
  rename(draft, 'confirm.items', 'confirm.lines')
  rename(draft, 'pay', 'transfer')
  expect(fromDraft(draft).plan).toMatchObject({
    steps: [
      { ask: 'Is <<montant_dû>> allowed for <<summary.0>>?' },
      { arguments: { range: { over: ['<<montant_dû>>', 1, null] } } },
      {},
      { plan: 'pay', after: ['rules'], parameters: { items: '<<confirm.lines>>' } },
    ],
    result: { value: { paid: '<<transfer.*>>' } },
  })
})

test('an argument takes the type that its schema asks for', () => {
  const field = { name: 'n', label: 'n', required: true }
  const whole = { ...field, kind: 'number', whole: true } as const
  expect(fromTyped('12', { ...field, kind: 'text' })).toBe('12')
  expect(fromTyped('2', { ...field, kind: 'choice', options: ['1', '2'] })).toBe('2')
  expect(['12', '<<n>>', ''].map((typed) => fromTyped(typed, whole))).toEqual([12, '<<n>>', undefined])
})
