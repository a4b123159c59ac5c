import { inject, type InjectionKey } from 'vue'

import { api, unwrap } from '@/api/client'

type Catalogue = Awaited<ReturnType<typeof fetchCatalogue>>

const ALL = { params: { query: { limit: 1000 } } }
export const CATALOGUE = Symbol() as InjectionKey<() => Catalogue>

export const useCatalogue = () => inject(CATALOGUE)!()

export async function fetchPlans(search?: string) {
  return unwrap(api.GET('/api/admin/plans', { params: { query: { ...ALL.params.query, search } } }))
}

/** All that a step can name, which is not the plan that it is in. */
export async function fetchCatalogue(ownId?: string) {
  const [tools, plans, collections, sources] = await Promise.all([
    unwrap(api.GET('/api/admin/tools')),
    fetchPlans(),
    unwrap(api.GET('/api/admin/knowledge/collections', ALL)),
    unwrap(api.GET('/api/admin/data-sources', ALL)),
  ])
  return {
    tools: tools.items.filter(({ enabled, planId }) => enabled && (!planId || planId !== ownId)),
    plans: plans.items.filter(({ id }) => id !== ownId),
    collections: collections.items.map(({ name }) => name),
    dataSources: sources.items.map(({ name }) => name),
  }
}
