import { api, unwrap } from '@/api/client'

import type { SetRun } from './shapes'

export async function allSets() {
  return (await unwrap(api.GET('/api/admin/evaluation/sets', { params: { query: { limit: 1000 } } }))).items
}

export const isOpen = (run?: SetRun | null) => run?.status === 'queued' || run?.status === 'running'

export const toSet = (set: string, tab?: 'runs') => ({ name: 'evaluation', query: { set, tab } })
export const toRun = (run: string) => ({ name: 'evaluation', query: { run } })
