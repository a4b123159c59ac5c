import { mount } from './mount'
import type { WidgetOptions } from './public'

const script = document.currentScript as HTMLScriptElement
const url = new URL('.', script.src).href

Object.assign(window, { Citewell: { mount: (options: WidgetOptions) => mount(url, options) } })

const { widget, target, theme, accent, language, title, greeting, context, tokenUrl, storage, cookies } = script.dataset
if (widget) {
  mount(url, {
    ...{ widget: widget.trim(), target, accent, language, title, greeting, context },
    theme: theme as WidgetOptions['theme'],
    token: tokenUrl ? () => fetchToken(tokenUrl) : undefined,
    storage: storage === '' || storage === 'true',
    cookies: cookies === '' || cookies === 'true',
  })
}

async function fetchToken(address: string): Promise<string | undefined> {
  const response = await fetch(address, { cache: 'no-store' })
  if ([401, 403].includes(response.status)) return undefined
  if (!response.ok) throw new Error(`${address} answered ${response.status} in place of a token.`)
  return response.text()
}
