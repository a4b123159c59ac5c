import { useIntervalFn } from '@vueuse/core'
import { onScopeDispose, ref, shallowRef } from 'vue'

import { api, ApiError, hasStatus, unwrap } from '@/api/client'
import type { PlanEvent } from '@/api/types'
import { followRun } from '@/features/portal/stream'

import { type Followed, isOpen, isWorking, reduce } from './record'

const POLL_MS = 3000

/** Keeps a run's record current: by its events while it works, and by asking now and then while it waits. */
export function useFollowedRun(id: string) {
  const params = { path: { id } }
  const followed = shallowRef<Followed>()
  const error = shallowRef<unknown>()
  const reconnecting = ref(false)
  let current: AbortController | undefined

  function apply(event: PlanEvent) {
    followed.value = reduce(followed.value, event)
    error.value = undefined
    reconnecting.value = false
  }

  async function refresh() {
    current?.abort()
    const { signal } = (current = new AbortController())
    try {
      const run = await unwrap(api.GET('/api/plans/runs/{id}', { params, signal }))
      if (signal.aborted) return
      apply({ type: 'run', run })
      if (!isWorking(run)) return
      await followRun<PlanEvent>({
        signal,
        // Every stream opens with the whole record, so there is no place to resume from.
        resume: () => unwrap(api.GET('/api/plans/runs/{id}/events', { params, parseAs: 'stream', signal })),
        onEvent: apply,
        onReconnecting: () => (reconnecting.value = true),
      })
    } catch (failure) {
      if (signal.aborted) return
      if (hasStatus(failure, 404)) followed.value = undefined
      const isRefusal = failure instanceof ApiError && failure.status < 500
      reconnecting.value = !isRefusal && !!followed.value
      error.value = reconnecting.value ? undefined : failure
    } finally {
      if (!signal.aborted) current = undefined
    }
  }

  useIntervalFn(() => {
    const mayChange = reconnecting.value || (followed.value && isOpen(followed.value.run))
    if (mayChange && !current && !error.value && !document.hidden) void refresh()
  }, POLL_MS)
  onScopeDispose(() => current?.abort())
  void refresh()
  return { followed, error, reconnecting, refresh }
}
