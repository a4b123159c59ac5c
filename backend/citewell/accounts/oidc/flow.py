"""The way to the provider and back."""

import hashlib
import re
import secrets
import ssl
from datetime import timedelta
from functools import cached_property

import httpx2
import msgspec
from redis.asyncio import Redis

from citewell.accounts.oidc.claims import person_of
from citewell.accounts.oidc.failures import SignOnError
from citewell.accounts.oidc.identities import Identities
from citewell.accounts.oidc.provider import reaching
from citewell.accounts.oidc.settings import SsoSettings, SsoSettingsStore
from citewell.db.account_tables import User

TIME_AT_PROVIDER = timedelta(minutes=15)

# Browsers read a second slash, or a backslash, as the start of another host.
_OWN_PAGE = re.compile(r"/(?!/|api/)[\w/%?=&+,:#~.-]{0,2000}", re.ASCII)


class Departure(msgspec.Struct, frozen=True):
    issuer: str
    nonce: str
    verifier: str
    return_path: str


class SingleSignOn:
    def __init__(self, settings: SsoSettingsStore, redis: Redis, identities: Identities) -> None:
        self.settings = settings
        self._redis = redis
        self._identities = identities

    async def depart(self, browser: str, return_path: str) -> str:
        """The provider's address to send the browser to. `browser` is a secret that only this one holds."""
        settings = await self._in_force()
        state, nonce, verifier = (secrets.token_urlsafe(48) for _ in range(3))
        async with reaching(settings, self._tls) as provider:
            url = provider.authorization_url(state=state, nonce=nonce, verifier=verifier)
        departure = Departure(settings.issuer, nonce, verifier, own_page(return_path))
        await self._redis.set(_key(browser, state), msgspec.json.encode(departure), ex=TIME_AT_PROVIDER)
        return url

    async def claim_departure(self, browser: str, state: str) -> Departure:
        """Works once, and only for the browser that departed."""
        kept = await self._redis.getdel(_key(browser, state))
        if kept is None:
            raise SignOnError("expired", "The sign-in took too long, was used before, or began in another browser.")
        return msgspec.json.decode(kept, type=Departure)

    async def arrive(self, departure: Departure, code: str) -> User:
        settings = await self._in_force()
        if settings.issuer != departure.issuer:
            raise SignOnError("expired", "The provider was changed during the sign-in.")
        async with reaching(settings, self._tls) as provider:
            claims = await provider.claims_for(code, nonce=departure.nonce, verifier=departure.verifier)
        return await self._identities.admit(person_of(claims, settings))

    async def check(self, form: SsoSettings) -> None:
        async with reaching(await self.settings.completed(form), self._tls) as provider:
            await provider.check()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        """Kept, because loading the certificates costs more than all else in a sign-in."""
        return httpx2.create_ssl_context()

    async def _in_force(self) -> SsoSettings:
        if (settings := await self.settings.read()) is None:
            raise SignOnError("off", "Single sign-on is not set up.")
        return settings


def own_page(path: str) -> str:
    return path if _OWN_PAGE.fullmatch(path) and "/." not in path else "/"


def _key(browser: str, state: str) -> str:
    return f"citewell:sign-on:{hashlib.sha256(repr((browser, state)).encode()).hexdigest()}"
