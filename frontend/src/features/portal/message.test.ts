import { expect, test } from 'vitest'

import { isDraft, newMessage, reduce } from './message'

const citation = { number: 1, document: 'leave.md', quote: 'You get 25 days.' }
const final = {
  type: 'final',
  outcome: 'answered',
  answer: 'You get **25 days**. [1]',
  citations: [citation],
  nearest: [],
}
const after = (...events) => events.reduce(reduce, Object.freeze(newMessage('run', 'How much leave?')))

test('a stage keeps its place and shows its latest status', () => {
  const { steps } = after(
    { type: 'stage', stage: 'search', status: 'started' },
    { type: 'stage', stage: 'rerank', status: 'started' },
    { type: 'stage', stage: 'search', status: 'done' },
  )
  expect(steps.map(({ stage, status }) => `${stage} ${status}`)).toEqual(['search done', 'rerank started'])
})

test('reasoning, tools and guards stand in order among the stages', () => {
  const call = (name) => ({ type: 'tool-call', callId: 'same', name })
  const { steps } = after(
    { type: 'stage', stage: 'search', status: 'done' },
    { type: 'thinking', text: 'Look ' },
    { type: 'thinking', text: 'further.' },
    call('first'),
    call('second'),
    { type: 'stage', stage: 'search', status: 'started' },
    { type: 'tool-result', callId: 'same', ok: true },
    { type: 'stage', stage: 'search', status: 'failed' },
    { type: 'tool-result', callId: 'same', ok: false },
    { type: 'guard', guard: 'step-limit' },
    { type: 'thinking', text: 'Enough.' },
  )
  expect(steps).toMatchObject([
    { stage: 'search', status: 'done' },
    { text: 'Look further.' },
    { name: 'first', result: { ok: true } },
    { name: 'second', result: { ok: false } },
    { stage: 'search', status: 'failed' },
    { guard: 'step-limit' },
    { text: 'Enough.' },
  ])
})

test('a retraction voids the text and its sources, but not the steps', () => {
  const thinking = { type: 'thinking', text: 'Hm.' }
  const draft = [thinking, { type: 'source', citation }, { type: 'token', text: 'Let me search' }]
  const message = after(...draft, { type: 'retract' }, { type: 'token', text: 'You get' })
  expect(message).toMatchObject({ text: 'You get', citations: [], steps: [thinking] })
})

test('written text is a draft until it is checked, and stays one if it is stopped', () => {
  const writing = [
    { type: 'stage', stage: 'write', status: 'started' },
    { type: 'token', text: 'You get' },
  ]
  expect(isDraft(after(...writing))).toBe(true)
  expect(isDraft(after(...writing, { ...final, outcome: 'stopped' }))).toBe(true)
  expect(isDraft(after(...writing, final))).toBe(false)
  expect(isDraft(after(...writing, { type: 'stage', stage: 'read', status: 'done' }))).toBe(false)
})

test('the latest use of the context outlasts the final event, whose checks are not doubled', () => {
  const check = { text: 'You get 25 days.', verdict: 'supported', sources: [1] }
  const used = (usedTokens) => ({ type: 'context-update', usedTokens, limitTokens: 100 })
  const message = after(used(10), used(30), { type: 'check', check }, { ...final, checks: [check], notice: 'Slow.' })
  expect(message).toMatchObject({ context: { usedTokens: 30, limitTokens: 100 }, checks: [check], notice: 'Slow.' })
})

test('tokens add up while the run is going', () => {
  const message = after({ type: 'token', text: 'You ' }, { type: 'token', text: 'get' })
  expect(message.text).toBe('You get')
  expect(message.outcome).toBeUndefined()
})

test('a source that comes twice is listed once', () => {
  expect(after({ type: 'source', citation }, { type: 'source', citation }).citations).toEqual([citation])
})

test('the final event replaces what was streamed, and nothing changes it afterwards', () => {
  const message = after({ type: 'token', text: 'Draft' }, final, { type: 'token', text: ' late' })
  expect(message).toMatchObject({ outcome: 'answered', text: final.answer, citations: [citation] })
})

test('an earlier answer comes back unless its replacement is finished', () => {
  const again = { ...newMessage('again', 'How much leave?'), replaces: after(final) }
  expect(reduce(again, { ...final, answer: 'New' })).toMatchObject({ runId: 'again', text: 'New', replaces: undefined })
  expect(reduce(again, { ...final, outcome: 'failed', answer: 'Down.' })).toMatchObject({
    runId: 'run',
    text: final.answer,
    failedRetry: { outcome: 'failed', error: 'Down.' },
  })
})

test('a failed run keeps its reason', () => {
  const message = after({ type: 'error', detail: 'The database is down.' }, { ...final, outcome: 'failed' })
  expect(message).toMatchObject({ outcome: 'failed', error: 'The database is down.' })
})

test('an unknown event changes nothing', () => {
  expect(after({ type: 'from-a-newer-server' })).toEqual(after())
})

test('a table shows as soon as it arrives, and the final answer has the last word', () => {
  const arrived = { type: 'table', table: { rows: [[1]] } }
  expect(after(arrived).table).toBe(arrived.table)
  expect(after(arrived, { ...final, table: null }).table).toBeUndefined()
})

test('a waiting run goes on in the same message, and keeps each of its inputs once', () => {
  const input = (id, state = 'pending') => ({ id, state })
  const pause = (...pending) => ({ ...final, outcome: 'needs_input', answer: 'Waiting.', pending })
  const asked = [{ type: 'input-required', input: input('a') }, pause(input('a'), input('b'))]
  expect(after(...asked, pause(input('a', 'declined'), input('b')))).toMatchObject({
    outcome: 'waiting',
    inputs: [input('a', 'declined'), input('b')],
  })
  expect(after(...asked, { type: 'token', text: 'Done' })).toMatchObject({ outcome: undefined, text: 'Done' })
  expect(after(pause())).toMatchObject({ outcome: 'needs_input', text: 'Waiting.' })
  expect(after(...asked, pause(input('c')), final)).toMatchObject({
    outcome: 'answered',
    inputs: [{ id: 'a' }, { id: 'b' }, { id: 'c' }],
  })
})

test('a call keeps its latest lines of progress', () => {
  const lines = [...'1234567'].map((text) => ({ type: 'tool-progress', callId: 'b', text }))
  const { steps } = after({ type: 'tool-call', callId: 'a' }, { type: 'tool-call', callId: 'b' }, ...lines)
  expect(steps.map(({ progress }) => progress?.join(''))).toEqual([undefined, '34567'])
})
