import { api, unwrap } from '@/api/client'

const LONGEST_PAGE = 1000

export async function fetchGroups() {
  const fetchPage = (offset: number) =>
    unwrap(api.GET('/api/admin/groups', { params: { query: { limit: LONGEST_PAGE, offset } } }))
  const { items, total } = await fetchPage(0)
  for (let offset = LONGEST_PAGE; offset < total; offset += LONGEST_PAGE) items.push(...(await fetchPage(offset)).items)
  return items
}
