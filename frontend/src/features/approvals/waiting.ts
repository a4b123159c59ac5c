import { useIntervalFn } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed } from 'vue'

import { api, hasStatus, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'

/** How many calls wait in the signed-in user's inbox. */
export const useWaitingCount = defineStore('waitingCount', () => {
  const { data, error, reload } = useLoaded(() =>
    unwrap(api.GET('/api/inputs', { params: { query: { state: 'pending', limit: 1 } } })),
  )
  useIntervalFn(() => document.hidden || hasStatus(error.value, 401) || reload(), 20_000)
  return { count: computed(() => data.value?.total ?? 0), reload }
})
