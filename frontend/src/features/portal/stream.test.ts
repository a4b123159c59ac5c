import { afterEach, beforeEach, expect, test, vi } from 'vitest'

import { ApiError } from '@/api/client'

import { followRun } from './stream'

const frame = (id, event) => `id: ${id}\r\nevent: ${event.type}\r\ndata: ${JSON.stringify(event)}\r\n\r\n`
const token = (text) => ({ type: 'token', text })
const FINAL = { type: 'final' }

const byteByByte = (text) => ReadableStream.from([...new TextEncoder().encode(text)].map((byte) => Uint8Array.of(byte)))

async function follow(text, resume, signal = new AbortController().signal) {
  const events = []
  const following = followRun({
    body: byteByByte(text),
    resume,
    signal,
    onEvent: (event) => events.push(event),
    onReconnecting() {},
  })
  await Promise.all([following, vi.runAllTimersAsync()])
  return events
}

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

test('events survive any split, and pings are passed over', async () => {
  const resume = vi.fn()
  const events = await follow(`: ping\r\n\r\n${frame(1, token('年假 🌴\n'))}: ping\r\n\r\n${frame(2, FINAL)}`, resume)
  expect(events).toEqual([token('年假 🌴\n'), FINAL])
  expect(resume).not.toHaveBeenCalled()
})

test('a stream cut inside an event resumes after the last whole one', async () => {
  const resume = vi
    .fn()
    .mockRejectedValueOnce(new ApiError(503))
    .mockResolvedValue(byteByByte(frame(2, token('b')) + frame(3, FINAL)))
  const events = await follow(frame(1, token('a')) + frame(2, token('b')).slice(0, -10), resume)
  expect(events).toEqual([token('a'), token('b'), FINAL])
  expect(resume.mock.calls).toEqual([['1'], ['1']])
})

test('a stream that falls silent is opened again', async () => {
  const resume = vi
    .fn()
    .mockResolvedValueOnce(new ReadableStream())
    .mockResolvedValue(byteByByte(frame(1, FINAL)))
  expect(await follow('', resume)).toEqual([FINAL])
  expect(resume).toHaveBeenCalledTimes(2)
})

test('a run that has gone is not asked for again', async () => {
  const resume = vi.fn().mockRejectedValue(new ApiError(404, 'Gone'))
  await expect(follow(frame(1, token('a')), resume)).rejects.toThrow('Gone')
  expect(resume).toHaveBeenCalledOnce()
})

test('a server that stays away is given up on', async () => {
  await expect(follow('', vi.fn().mockRejectedValue(new TypeError('Offline')))).rejects.toThrow('Offline')
})

test('leaving ends the retries without an error', async () => {
  const leaving = new AbortController()
  const resume = vi.fn(async () => {
    leaving.abort()
    throw new Error('Aborted')
  })
  expect(await follow(frame(1, token('a')), resume, leaving.signal)).toEqual([token('a')])
  expect(resume).toHaveBeenCalledOnce()
})
