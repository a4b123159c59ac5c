"""Per-minute limits, counted atomically in Redis so that they hold across replicas."""

import math
import time

from limits import RateLimitItemPerMinute
from limits.aio.storage import RedisStorage
from limits.aio.strategies import MovingWindowRateLimiter
from redis.asyncio import Redis

from citewell.core.errors import RateLimitedError


class RateLimits:
    def __init__(self, redis: Redis) -> None:
        storage = RedisStorage(
            "async+redis://",
            implementation="redispy",
            key_prefix="citewell:limit",
            connection_pool=redis.connection_pool,  # type: ignore[arg-type]
        )
        self._limiter = MovingWindowRateLimiter(storage)

    async def spend(self, what: str, who: str, *, per_minute: int) -> None:
        limit = RateLimitItemPerMinute(per_minute)
        if not await self._limiter.hit(limit, what, who):
            window = await self._limiter.get_window_stats(limit, what, who)
            wait = max(1, math.ceil(window.reset_time - time.time()))
            raise RateLimitedError(f"Too many {what} in a minute. Try again in {wait} s.", retry_after=wait)

    async def forgive(self, what: str, who: str, *, per_minute: int) -> None:
        await self._limiter.clear(RateLimitItemPerMinute(per_minute), what, who)
