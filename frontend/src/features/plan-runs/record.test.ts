import { expect, test } from 'vitest'

import { reduce, walk } from './record'

const step = (id, more = {}) => ({ id, status: 'pending', pending: [], steps: [], ...more })
const whole = (type, status, ...steps) => ({ type, run: { status, steps } })
const after = (...events) => events.reduce(reduce, undefined)
const statuses = ({ run }) => walk(run.steps).map(({ path, step }) => `${path} ${step.status}`)

const OPENING = whole('run', 'running', step('policy'), step('check', { steps: [step('policy')] }))

test('a step takes the place of its own record, and not that of a sub-plan’s step with the same id', () => {
  const done = { type: 'step', step: step('policy', { status: 'completed' }) }
  expect(statuses(after(OPENING, done))).toEqual(['policy completed', 'check pending', 'check/policy pending'])
  expect(after(OPENING, done, done)).toEqual(after(OPENING, done))
  expect(OPENING.run.steps[0].status).toBe('pending')
})

test('an input belongs to its innermost step, once, and stays when it has been settled', () => {
  const input = { id: 'one' }
  const waits = whole(
    'final',
    'waiting',
    step('check', { pending: [input], steps: [step('form', { pending: [input] })] }),
  )
  const goesOn = whole('run', 'running', step('check', { steps: [step('form')] }))
  expect(after(waits, waits, goesOn).asked).toEqual([{ path: 'check/form', input }])
})

test('a run goes on after its final event when it is retried', () => {
  const failed = whole('final', 'failed', step('policy', { status: 'failed' }))
  expect(after(failed, OPENING).run).toBe(OPENING.run)
})

test('a step before any record, and an unknown event, change nothing', () => {
  expect(after({ type: 'step', step: step('policy') })).toBeUndefined()
  expect(after(OPENING, { type: 'novelty' })).toEqual(after(OPENING))
})
