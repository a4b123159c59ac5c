"""An OpenID provider on loopback that says whatever a test tells it to."""

import time
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl

import httpx
import msgspec
from joserfc import jwt
from joserfc.jwk import ECKey

from tests.support.loopback import on_loopback


class ScriptedProvider:
    def __init__(self):
        self.issuer = ""
        self.key = new_key()
        self.discovery = {}
        self.token_reply = 200, {}
        self.userinfo = {}
        self.token_requests = []

    def form(self, server, **fields):
        client = {"clientId": "citewell", "clientSecret": "the client's own secret"}
        return {"issuer": self.issuer, "publicUrl": server.url, **client, **fields}

    def signed(self, claims):
        return jwt.encode({"alg": "ES256", "kid": "key"}, claims, self.key)

    async def visit(self, browser, *, next="/", sign=None, **claims):
        """Gives the address to which the provider sends the browser back. A claim of None is left out."""
        started = await browser.get("/api/auth/oidc/start", params={"next": next})
        self.asked = httpx.URL(started.headers["location"]).params
        now = int(time.time())
        usual = {"iss": self.issuer, "sub": "1", "aud": "citewell", "iat": now, "exp": now + 300}
        claims = {**usual, "nonce": self.asked["nonce"], "preferred_username": "reader", "groups": [], **claims}
        id_token = (sign or self.signed)({name: value for name, value in claims.items() if value is not None})
        self.token_reply = 200, {"access_token": "access", "token_type": "Bearer", "id_token": id_token}
        return f"{self.asked['redirect_uri']}?code=code&state={self.asked['state']}"

    async def sign_in(self, browser, **script):
        """Gives the page that the browser ends on."""
        return await follow(browser, await self.visit(browser, **script))

    async def __call__(self, scope, receive, send):
        if scope["path"] == "/token":
            self.token_requests.append(dict(parse_qsl((await receive())["body"].decode())))
        endpoints = {name: f"{self.issuer}/{name.partition('_')[0]}" for name in _ENDPOINTS}
        status, reply = {
            "/.well-known/openid-configuration": (200, {"issuer": self.issuer, **endpoints, **self.discovery}),
            "/jwks": (200, {"keys": [self.key.as_dict(private=False)]}),
            "/token": self.token_reply,
            "/userinfo": (200, self.userinfo),
        }.get(scope["path"], (404, {}))
        content = reply if isinstance(reply, bytes) else msgspec.json.encode(reply)
        await send({"type": "http.response.start", "status": status})
        await send({"type": "http.response.body", "body": content})


_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri", "userinfo_endpoint")


def new_key():
    return ECKey.generate_key("P-256", {"kid": "key"})


async def follow(browser, address):
    response = await browser.get(address)
    assert response.status_code == 302, response.text
    return response.headers["location"]


@asynccontextmanager
async def scripted_provider():
    provider = ScriptedProvider()
    async with on_loopback(provider) as provider.issuer:
        yield provider
