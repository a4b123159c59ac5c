"""Limits on guessing passwords that a stranger cannot turn against an account's owner."""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta

from redis.asyncio import Redis

from citewell.accounts.rate_limits import Allowance, RateLimits, subscriber

TRIES_A_MINUTE = 10
TRIES_A_MINUTE_BY_NAME = 30

_FAMILIAR_FOR = timedelta(days=90)
_FORGIVEN_FOR = timedelta(minutes=10)
_AT_ONCE = 4


class SignInLimits:
    def __init__(self, redis: Redis, limits: RateLimits) -> None:
        self._redis = redis
        self._limits = limits
        # A try counts as wrong until it proves right, so a whole office arriving at once must take turns.
        self._turns = asyncio.Semaphore(_AT_ONCE)

    @asynccontextmanager
    async def attempt(self, name: str, address: str, browser: str | None) -> AsyncIterator[None]:
        """Only a try that raises stays counted."""
        network = subscriber(address)
        at_address = f"address {network} {name}"
        places = [f"browser {browser} {name}", at_address] if browser else [at_address]
        async with self._turns:
            allowances = await self._allowances(name, network, places)
            ticket = await self._limits.take(allowances)
            yield
            await self._limits.hand_back(allowances, ticket)
            for place in places:
                await self._redis.set(_key(place), 1, ex=_FAMILIAR_FOR)

    async def forgive(self, name: str) -> None:
        """Tries of this name are counted afresh, wherever they come from."""
        await self._redis.set(_key(f"forgiven {name}"), secrets.token_hex(8), ex=_FORGIVEN_FOR)

    async def _allowances(self, name: str, network: str, places: list[str]) -> list[Allowance]:
        known = await self._redis.mget([_key(place) for place in places])
        familiar = next((place for place, is_known in zip(places, known, strict=True) if is_known), None)
        allowances = [Allowance("sign-in tries", familiar or places[-1], TRIES_A_MINUTE)]
        if not familiar:
            allowances += [
                Allowance("wrong sign-ins to this account", name, TRIES_A_MINUTE_BY_NAME),
                Allowance("wrong sign-ins from this address", network, TRIES_A_MINUTE),
            ]
        if fresh_start := await self._redis.get(_key(f"forgiven {name}")):
            allowances = [replace(each, who=f"{each.who} {fresh_start!s}") for each in allowances]
        return allowances


def _key(place: str) -> str:
    return f"citewell:familiar:{hashlib.sha256(place.encode()).hexdigest()}"
