import { api, unwrap } from '@/api/client'
import type { components } from '@/api/schema'
import { appUrl } from '@/basePath'
import { hasSwitches } from '@/features/tools/words'

export type Widget = components['schemas']['WidgetInfo']
export type WidgetWithSecret = components['schemas']['WidgetWithSecret']

export function scriptTag({ id, allowsAnonymous }: Widget): string {
  const token = allowsAnonymous ? '' : ' data-token-url="/citewell-token"'
  return `<script src="${appUrl('/widget.js')}" data-widget="${id}"${token} defer></script>`
}

/** All that a widget can be granted. */
export async function fetchGrantable() {
  const params = { query: { limit: 1000 } }
  const [collections, dataSources, tools] = await Promise.all([
    unwrap(api.GET('/api/admin/knowledge/collections', { params })),
    unwrap(api.GET('/api/admin/data-sources', { params })),
    unwrap(api.GET('/api/admin/tools')),
  ])
  return {
    collections: collections.items,
    dataSources: dataSources.items,
    tools: tools.items.filter(hasSwitches),
  }
}
