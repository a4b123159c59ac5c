import { computed, inject, provide, reactive, type InjectionKey } from 'vue'

import { api, unwrap } from '@/api/client'
import { useLoaded } from '@/api/requests'
import type { HttpDefinition, NewService, ServiceChange, ToolChange, ToolInfo } from '@/api/types'

const SERVICE = '/api/admin/tool-services/{id}'
const TOOLBOX = Symbol() as InjectionKey<ReturnType<typeof createToolbox>>

export function provideToolbox() {
  const toolbox = createToolbox()
  provide(TOOLBOX, toolbox)
  return toolbox
}

export function useToolbox() {
  return inject(TOOLBOX)!
}

/** Tools, services and hosts depend on each other, so every change loads all three again. */
function createToolbox() {
  const fetchHosts = async () => (await unwrap(api.GET('/api/admin/settings'))).toolHosts ?? []
  const { data, error, reload } = useLoaded(() =>
    Promise.all([
      unwrap(api.GET('/api/admin/tools')),
      unwrap(api.GET('/api/admin/tool-services', { params: { query: { limit: 1000 } } })),
      fetchHosts(),
    ]),
  )
  const at = (id: string) => ({ params: { path: { id } } })
  const send: typeof unwrap = (request) => unwrap(request).finally(reload)

  /** Reads the list again first, so that another admin's changes survive. */
  async function changeHosts(change: (hosts: string[]) => string[]) {
    await unwrap(api.PATCH('/api/admin/settings', { body: { toolHosts: [...new Set(change(await fetchHosts()))] } }))
  }

  /** The servers and agents that could not be reached before list their tools now. */
  async function allow(added: string[]) {
    const barred = data.value?.[1].items.filter(({ kind, hostAllowed }) => kind !== 'http' && !hostAllowed) ?? []
    await changeHosts((hosts) => [...hosts, ...added])
    await Promise.all(barred.map(({ id }) => api.POST(`${SERVICE}/refresh`, at(id))))
  }

  return reactive({
    isLoaded: computed(() => !!data.value),
    tools: computed(() => data.value?.[0].items ?? []),
    problems: computed(() => data.value?.[0].problems ?? []),
    services: computed(() => data.value?.[1].items ?? []),
    hosts: computed(() => data.value?.[2] ?? []),
    error,
    reload,
    allow,
    disallow: (host: string) => changeHosts((hosts) => hosts.filter((one) => one !== host)),
    change: (names: string[], change: ToolChange) =>
      send(api.PATCH('/api/admin/tools', { body: { names, ...change } })),
    addService: (body: NewService) => send(api.POST('/api/admin/tool-services', { body })),
    changeService: (id: string, body: ServiceChange) => send(api.PATCH(SERVICE, { ...at(id), body })),
    removeService: (id: string) => send(api.DELETE(SERVICE, at(id))),
    refresh: (id: string) => send(api.POST(`${SERVICE}/refresh`, at(id))),
    take: (id: string, previewId: string, operations: string[]) =>
      send(api.POST(`${SERVICE}/import`, { ...at(id), body: { previewId, operations } })),
    define: (id: string, body: HttpDefinition, name?: string) =>
      name
        ? send(api.PUT(`${SERVICE}/tools/{name}`, { params: { path: { id, name } }, body }))
        : send(api.POST(`${SERVICE}/tools`, { ...at(id), body })),
    removeTool: ({ serviceId, name }: ToolInfo) =>
      send(api.DELETE(`${SERVICE}/tools/{name}`, { params: { path: { id: serviceId!, name } } })),
  })
}
