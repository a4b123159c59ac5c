// A real OpenID provider on loopback, for tests/browser/test_sso.py. It takes its clients as JSON, prints its issuer,
// lets anyone in as a member of Staff, and ends when its input closes.
import { generateKeyPairSync, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'

import Provider from 'oidc-provider'

// The provider's own pages load a font from the internet.
const PAGE = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
<form method="post"><label>Login <input name="login"></label><button>Allow</button><button name="deny">Deny</button></form>`

// Not 127.0.0.1, so that to the browser it is another site.
const server = createServer().listen(0, '127.0.0.2')
await once(server, 'listening')
const issuer = `http://127.0.0.2:${server.address().port}`

const provider = new Provider(issuer, {
  clients: JSON.parse(process.argv[2]),
  jwks: { keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })] },
  cookies: { keys: [randomUUID()] },
  claims: { openid: ['sub'], profile: ['preferred_username', 'groups'] },
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  renderError: (context, problem) => (context.body = problem),
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, preferred_username: sub, groups: ['Staff'] }) }),
})

async function interact(request, response) {
  if (request.method === 'GET') return response.setHeader('Content-Type', 'text/html').end(PAGE)
  const form = new URLSearchParams(await text(request))
  if (form.has('deny')) return provider.interactionFinished(request, response, { error: 'access_denied' })
  const { params } = await provider.interactionDetails(request, response)
  const accountId = form.get('login')
  const grant = new provider.Grant({ accountId, clientId: params.client_id })
  grant.addOIDCScope(params.scope)
  const result = { login: { accountId }, consent: { grantId: await grant.save() } }
  return provider.interactionFinished(request, response, result)
}

const serve = provider.callback()
server.on('request', (request, response) =>
  (request.url.startsWith('/interaction/') ? interact : serve)(request, response),
)
process.stdin.on('end', () => process.exit()).resume()
console.log(issuer)
