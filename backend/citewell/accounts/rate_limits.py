"""Per-minute limits, counted atomically in Redis so that they hold across replicas."""

import hashlib
import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Network, ip_address

from redis.asyncio import Redis

from citewell.core.errors import RateLimitedError

# Each key is a set of tickets, scored by Redis's own clock. Gives the milliseconds to wait, and the key that is full.
_TAKE_FROM_ALL_OR_NONE = """
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local wait, full = 0, 0
for index, key in ipairs(KEYS) do
    redis.call('ZREMRANGEBYSCORE', key, '-inf', now - 60000)
    local rank = -tonumber(ARGV[index + 1])
    local taken = redis.call('ZRANGE', key, rank, rank, 'WITHSCORES')[2]
    if taken and taken + 60000 - now > wait then
        wait, full = taken + 60000 - now, index
    end
end
if wait == 0 then
    for _, key in ipairs(KEYS) do
        redis.call('ZADD', key, now, ARGV[1])
        redis.call('PEXPIRE', key, 60000)
    end
end
return {wait, full}
"""


@dataclass(frozen=True)
class Allowance:
    what: str
    """In the plural, as the refusal names it."""
    who: str
    per_minute: int

    @property
    def key(self) -> str:
        # Hashed, because people type passwords where the name belongs.
        return f"citewell:allowance:{self.what}:{hashlib.sha256(self.who.encode()).hexdigest()}"


class RateLimits:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._take = redis.register_script(_TAKE_FROM_ALL_OR_NONE)

    async def spend(self, what: str, who: str, *, per_minute: int) -> None:
        await self.take([Allowance(what, who, per_minute)])

    async def take(self, allowances: Sequence[Allowance]) -> str:
        """One from each, or none from any. Gives the ticket by which to hand them back."""
        ticket = secrets.token_hex(8)
        limits = [each.per_minute for each in allowances]
        milliseconds, full = await self._take([each.key for each in allowances], [ticket, *limits])
        if milliseconds:
            what, wait = allowances[full - 1].what, math.ceil(milliseconds / 1000)
            raise RateLimitedError(f"Too many {what} in a minute. Try again in {wait} s.", retry_after=wait)
        return ticket

    async def hand_back(self, allowances: Sequence[Allowance], ticket: str) -> None:
        for each in allowances:
            await self._redis.zrem(each.key, ticket)


def subscriber(address: str) -> str:
    """What counts as one client: an IPv4 address, or the /64 in which an IPv6 client can pick any address."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return address
    if isinstance(parsed, IPv4Address):
        return str(parsed)
    return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
