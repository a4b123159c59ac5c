// The types of /client.js and /widget.js.

export interface Citation {
  /** The `[n]` that stands for it in the answer. */
  number: number
  document: string
  documentId: string | null
  heading: string[]
  page: number | null
  /** A stretch of the passage, letter for letter. */
  quote: string
  score: number
}

export interface ResultTable {
  sql: string
  columns: string[]
  rows: (string | number | boolean | null)[][]
  isCut: boolean
}

export interface Answer {
  conversationId: string
  runId: string
  /** With `needs_input`, the question was unclear, and `choices` are ways to go on. */
  outcome: 'answered' | 'not_found' | 'needs_input' | 'stopped' | 'failed'
  /** Markdown with `[n]` markers. */
  answer: string
  citations: Citation[]
  /** With `not_found`: the closest passages, which are not an answer. */
  nearest: Citation[]
  table?: ResultTable | null
  choices?: { label: string; question: string; dataSource?: string | null }[]
  notice?: string | null
}

export interface PendingInput {
  id: string
  kind: 'confirmation' | 'approval' | 'client' | 'form'
  name: string
  description: string
  /** The whole JSON text that the tool will get. */
  arguments: string
  expiresAt: string
}

/** The OpenAPI document has the fields of the rest. A newer server may add kinds. */
export type RunEvent =
  | { type: 'meta'; runId: string; conversationId: string }
  | { type: 'token' | 'thinking'; text: string }
  | { type: 'source'; citation: Citation }
  | { type: 'table'; table: ResultTable }
  | { type: 'tool-call'; callId: string; name: string; arguments: string }
  | { type: 'tool-result'; callId: string; name: string; ok: boolean; result: string }
  | { type: 'input-required'; input: PendingInput }
  | { type: 'error'; detail: string }
  | ({ type: 'final' } & Answer)
  | { type: 'retract' | 'stage' | 'guard' | 'check' | 'tool-progress' | 'context-update' }

export interface Tool {
  description: string
  /** The JSON schema of an object. */
  parameters?: Record<string, unknown>
  /** A model wrote the arguments, so check them. What it returns or throws goes to the model. */
  run(args: Record<string, unknown>): unknown
}

/** By name. `null` takes a built-in tool away. */
export type Tools = Record<string, Tool | null>

export interface BrowserToolOptions {
  /** Lets the model get, set, remove and list in localStorage. */
  storage?: boolean
  /** Lets the model read the cookies that the page's scripts can. */
  cookies?: boolean
}

type Supplier<Value> = () => Value | Promise<Value>

export interface ClientOptions {
  /** Citewell's address, with its base path if it has one. */
  url: string
  /** A widget's id. A page on another origin needs one. */
  widget?: string
  /** Gives the token by which the host vouches for its user, or nothing for an anonymous visitor. */
  token?: Supplier<string | null | undefined>
  /** For a program, in place of a widget. Never put one in a page. */
  apiKey?: string
  /** Sent with each request. A tool gets those that the admin forwards to it. */
  headers?: Supplier<HeadersInit>
  /** What the asker is looking at, read for each question. The model gets its first 8,000 characters. */
  context?: string | Supplier<string | object | null | undefined>
  tools?: Tools
  language?: string
}

export interface AskOptions {
  conversationId?: string
  collections?: string[]
  dataSource?: string
  /** Gets each event once, across broken connections and waits. */
  onEvent?(event: RunEvent): void
  /** Decides on a call that needs the asker's word. Without it, such calls are declined. */
  confirm?(input: PendingInput): boolean | Promise<boolean>
  /** Stops listening. The run goes on, unless `stop` is called too. */
  signal?: AbortSignal
}

export interface Client {
  /** Runs the tools, waits for approvers, and gives the answer. */
  ask(question: string, options?: AskOptions): Promise<Answer>
  stop(runId: string): Promise<void>
}

/** The server refused a request. */
export declare class ApiError extends Error {
  readonly status: number
  readonly detail?: string
}

export declare function createClient(options: ClientOptions): Client

export declare function browserTools(options: BrowserToolOptions & { notify?(text: string): void }): Tools

export interface WidgetOptions extends Omit<ClientOptions, 'url' | 'apiKey' | 'widget'>, BrowserToolOptions {
  widget: string
  /** An element, or its selector, for the widget to fill. Without one it floats in a corner. */
  target?: string | Element
  theme?: 'light' | 'dark' | 'auto'
  /** A CSS colour. */
  accent?: string
  title?: string
  greeting?: string
  suggestions?: string[]
}

export interface Widget {
  open(): void
  close(): void
  ask(question: string): void
  /** Forgets the conversation and the token. Call it when the page's user changes. */
  reset(): void
  destroy(): void
}

declare global {
  /** Set by /widget.js. */
  const Citewell: { mount(options: WidgetOptions): Widget }
}
