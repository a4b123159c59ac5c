"""Before protocol 2026-07-28, a client cancels a call with a second request, which may reach any replica."""

import hashlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from uuid import UUID

from redis import RedisError

from citewell.api.backend import Backend

_KEPT_SECONDS = 3600


class Cancelling:
    def __init__(self, backend: Backend, *, bearer: str, session: str) -> None:
        self._backend = backend
        self._client = bearer, session

    async def remember(self, request_id: object, run_id: UUID) -> None:
        with suppress(RedisError):
            await self._backend.redis.set(self._key(request_id), str(run_id), ex=_KEPT_SECONDS)

    async def cancel(self, request_id: object, stop: Callable[[UUID], Awaitable[None]]) -> None:
        with suppress(RedisError):
            if run_id := await self._backend.redis.getdel(self._key(request_id)):
                await stop(UUID(run_id.decode() if isinstance(run_id, bytes) else run_id))

    def _key(self, request_id: object) -> str:
        return f"mcp-call:{hashlib.sha256(ascii((self._client, request_id)).encode()).hexdigest()}"
