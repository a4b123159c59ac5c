import type { Dialect } from '@/api/types'

export interface Address {
  dialect: Dialect
  host: string
  port: string
  /** For SQLite, the file. */
  database: string
  user: string
  password: string
  sslmode: string
}

/** What the server shows in place of a password. */
export const HIDDEN_PASSWORD = ':***@'

const SCHEMES = { postgres: 'postgresql', mysql: 'mysql', sqlite: 'sqlite' }

export function emptyAddress(dialect: Dialect = 'postgres'): Address {
  return { dialect, host: '', port: '', database: '', user: '', password: '', sslmode: '' }
}

export function toUrl(address: Address): string {
  const { dialect, password, sslmode } = address
  const [host, port] = [address.host.trim(), address.port.trim()]
  const database = address.database.trim().split('/').map(encodeURIComponent).join('/')
  if (dialect === 'sqlite') return `sqlite:///${database}`
  const login = encodeURIComponent(address.user.trim()) + (password && `:${encodeURIComponent(password)}`)
  const isBareIpv6 = host.split(':').length > 2 && !host.startsWith('[')
  const server = (isBareIpv6 ? `[${host}]` : host) + (port && `:${port}`)
  return `${SCHEMES[dialect]}://${login}@${server}/${database}${sslmode && `?sslmode=${sslmode}`}`
}

/** Nothing for a URL that says more than the form can, such as one with a socket. */
export function fromUrl(dialect: Dialect, url: string): Address | undefined {
  const parts =
    dialect === 'sqlite'
      ? /^[^:]+:\/\/\/(?<database>[^?]+)$/
      : /^[^:]+:\/\/(?<user>[^:@]+)(:\*{3})?@(?<host>\[.+\]|[^:/]+)(:(?<port>\d+))?\/(?<database>[^?]+)(\?sslmode=(?<sslmode>[\w-]+))?$/
  const found = parts.exec(url)?.groups
  if (!found) return
  const { user = '', host = '', port = '', database = '', sslmode = '' } = found
  // The server escapes only the user.
  return { dialect, host, port, database, user: decodeURIComponent(user), password: '', sslmode }
}
