import { promiseTimeout } from '@vueuse/core'
import { defineStore } from 'pinia'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'

const PAGE_SIZE = 30
const TITLE_DELAYS_MS = [300, 1000, 2000, 4000, 8000, 16_000, 30_000]

export const useConversations = defineStore('conversations', () => {
  const fetchPage = (offset: number) =>
    unwrap(api.GET('/api/chat/conversations', { params: { query: { limit: PAGE_SIZE, offset } } }))
  const { data: list, error, reload } = useLoaded(() => fetchPage(0))

  async function loadMore() {
    const { items, total } = await fetchPage(list.value!.items.length)
    const known = list.value!.items
    list.value = { items: [...known, ...items.filter((item) => !known.some(({ id }) => id === item.id))], total }
  }

  async function rename(id: string, title: string) {
    const params = { path: { id } }
    await unwrap(api.PATCH('/api/chat/conversations/{id}', { params, body: { title } }))
    showTitle(id, title)
  }

  /** The model names a conversation some time after its first answer, and no event tells of it. */
  async function awaitTitle(id: string) {
    const shown = () => list.value?.items.find((item) => item.id === id)?.title
    let first = shown()
    for (const delay of TITLE_DELAYS_MS) {
      await promiseTimeout(delay)
      first ??= shown()
      if (shown() !== first) return
      const latest = await unwrap(api.GET('/api/chat/conversations/{id}', { params: { path: { id } } })).catch(
        () => undefined,
      )
      if (!latest) return
      if (first !== undefined && shown() === first) showTitle(id, latest.title)
    }
  }

  function showTitle(id: string, title: string) {
    const { items, total } = list.value!
    list.value = { items: items.map((item) => (item.id === id ? { ...item, title } : item)), total }
  }

  async function remove(id: string) {
    await unwrap(api.DELETE('/api/chat/conversations/{id}', { params: { path: { id } } }))
    const { items, total } = list.value!
    list.value = { items: items.filter((item) => item.id !== id), total: total - 1 }
  }

  return { list, error, reload, loadMore, rename, awaitTitle, remove }
})
