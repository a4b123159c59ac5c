import { refDebounced } from '@vueuse/core'
import { computed, reactive, ref, watch, type WatchSource } from 'vue'

import { useLoaded } from '@/api/requests'

export const PAGE_SIZE = 25

type FetchPage<Item> = (query: { search?: string; limit: number; offset: number }) => Promise<Page<Item>>
export interface Page<Item> {
  items: Item[]
  total: number
}

/** A list that the server searches and pages. A new search or filter leads back to its first page. */
export function useListing<Item>(fetchPage: FetchPage<Item>, filters: WatchSource[] = []) {
  const typed = ref('')
  const search = refDebounced(
    computed(() => typed.value.trim() || undefined),
    200,
  )
  const offset = ref(0)

  watch([search, ...filters], () => (offset.value = 0))
  const { data, error, reload } = useLoaded(
    () => fetchPage({ search: search.value, limit: PAGE_SIZE, offset: offset.value }),
    [search, offset, ...filters],
  )
  return reactive({ typed, search, offset, page: data, error, reload, turnTo: (to: number) => (offset.value = to) })
}
