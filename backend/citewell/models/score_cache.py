"""What the local reranker and reader made of a question, kept in Redis for whoever asks it again.

A key is a hash of the asker's access scope, the model and all that the model would read. The search that finds those
passages always runs, so no change of the index, of access or of a setting can bring up a stale entry. A value holds
numbers, and no text.
"""

import asyncio
import hashlib
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import msgspec
from redis import RedisError
from redis.asyncio import Redis

from citewell.models.stand_ins import current_stand_ins

Scores = TypeVar("Scores")

_KEPT_FOR = timedelta(hours=1)
_PATIENCE_SECONDS = 0.5

logger = logging.getLogger(__name__)


@dataclass
class _Shelf:
    redis: Redis
    scope: str
    is_reachable: bool = True

    async def send(self, *command: str | bytes | int) -> Any:
        """After one failure, the rest of this question does without."""
        if self.is_reachable:
            try:
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    return await self.redis.execute_command(*command)  # type: ignore[no-untyped-call]
            except (RedisError, TimeoutError) as error:
                logger.warning("A question went without the cache: %r", error)
                self.is_reachable = False
        return None


_OPEN: ContextVar[_Shelf | None] = ContextVar("score_cache", default=None)


class ScoreCache:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    @contextmanager
    def open_to(self, scope: str) -> Iterator[None]:
        """Scopes share nothing, or a quick answer would tell what someone else has asked."""
        token = _OPEN.set(_Shelf(self._redis, scope))
        try:
            yield
        finally:
            _OPEN.reset(token)


async def cached(model: str, texts: object, kind: type[Scores], compute: Callable[[], Awaitable[Scores]]) -> Scores:
    """Only computes, unless the cache is open to this task."""
    if (shelf := _OPEN.get()) is None or current_stand_ins():
        return await compute()
    key = f"citewell:scores:{hashlib.sha256(ascii((shelf.scope, model, texts)).encode()).hexdigest()}"
    if known := await shelf.send("GET", key):
        # Another release may have written it.
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(known, type=kind)
    scores = await compute()
    await shelf.send("SET", key, msgspec.json.encode(scores), "EX", _KEPT_FOR.seconds)
    return scores
