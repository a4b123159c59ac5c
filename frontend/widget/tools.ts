import type { browserTools as declared, PendingInput, Tool, Tools } from './public'

export interface Verdict {
  accept: boolean
  value?: unknown
}

export function toolSpecs(tools: Tools) {
  return Object.entries(tools).flatMap(([name, tool]) =>
    tool ? { name, description: tool.description, parameters: tool.parameters ?? taking() } : [],
  )
}

export async function runTool(tools: Tools, call: Pick<PendingInput, 'name' | 'arguments'>): Promise<Verdict> {
  try {
    const tool = Object.hasOwn(tools, call.name) && tools[call.name]
    if (!tool) throw new Error('This page has no such tool.')
    const result = await tool.run(JSON.parse(call.arguments || '{}'))
    // Through JSON here, so that a result which cannot be sent counts as the tool's failure.
    return { accept: true, value: result === undefined ? 'Done.' : JSON.parse(JSON.stringify(result)) }
  } catch (error) {
    return { accept: false, value: error instanceof Error ? error.message : String(error) }
  }
}

/** The widget keeps its own state in sessionStorage, which none of these can reach. */
export const browserTools: typeof declared = ({ storage, cookies, notify }) => ({
  get_page_info: tool('Gives the title, address and language of the page that the user is on.', [], () => ({
    title: document.title,
    // A query or a fragment can hold a token.
    url: location.origin + location.pathname,
    language: document.documentElement.lang || navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  })),
  ...(notify && { show_notification: tool('Shows the user a short notification on the page.', ['text'], notify) }),
  ...(storage && {
    get_local_storage: tool("Reads a value from the page's localStorage.", ['key'], (key) => localStorage.getItem(key)),
    set_local_storage: tool("Saves a value in the page's localStorage.", ['key', 'value'], (key, value) =>
      localStorage.setItem(key, value),
    ),
    remove_local_storage: tool("Removes a key from the page's localStorage.", ['key'], (key) =>
      localStorage.removeItem(key),
    ),
    list_local_storage: tool("Lists the keys in the page's localStorage.", [], () => Object.keys(localStorage).sort()),
  }),
  ...(cookies && {
    get_cookie: tool("Reads one of the page's cookies.", ['name'], (name) => readCookies().get(name) ?? null),
    get_all_cookies: tool("Reads all of the page's cookies.", [], () => Object.fromEntries(readCookies())),
  }),
})

function tool(description: string, names: string[], run: (...texts: string[]) => unknown): Tool {
  const text = (args: Record<string, unknown>, name: string) => {
    if (typeof args[name] !== 'string') throw new Error(`Give “${name}” as a string.`)
    return args[name]
  }
  return { description, parameters: taking(names), run: (args) => run(...names.map((name) => text(args, name))) }
}

function taking(names: string[] = []) {
  const properties = Object.fromEntries(names.map((name) => [name, { type: 'string' }]))
  return { type: 'object', properties, required: names }
}

/** Of two with one name, the browser lists the one for the nearer path first. */
function readCookies(): Map<string, string> {
  const pairs = document.cookie.split('; ').filter(Boolean).reverse()
  return new Map(pairs.map((pair) => [pair.split('=', 1)[0]!, pair.slice(pair.indexOf('=') + 1)]))
}
