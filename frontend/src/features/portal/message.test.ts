import { expect, test } from 'vitest'

import { newMessage, reduce } from './message'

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
  const { stages } = after(
    { type: 'stage', stage: 'search', status: 'started' },
    { type: 'stage', stage: 'rerank', status: 'started' },
    { type: 'stage', stage: 'search', status: 'done' },
  )
  expect(stages.map(({ stage, status }) => `${stage} ${status}`)).toEqual(['search done', 'rerank started'])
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

test('a failed run keeps its reason', () => {
  const message = after({ type: 'error', detail: 'The database is down.' }, { ...final, outcome: 'failed' })
  expect(message).toMatchObject({ outcome: 'failed', error: 'The database is down.' })
})

test('an unknown event changes nothing', () => {
  expect(after({ type: 'from-a-newer-server' })).toEqual(after())
})
