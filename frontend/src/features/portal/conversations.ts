import { defineStore } from 'pinia'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'

const PAGE_SIZE = 30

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
    const { items, total } = list.value!
    list.value = { items: items.map((item) => (item.id === id ? { ...item, title } : item)), total }
  }

  async function remove(id: string) {
    await unwrap(api.DELETE('/api/chat/conversations/{id}', { params: { path: { id } } }))
    const { items, total } = list.value!
    list.value = { items: items.filter((item) => item.id !== id), total: total - 1 }
  }

  return { list, error, reload, loadMore, rename, remove }
})
