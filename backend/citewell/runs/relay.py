"""Carries a run's events to the other replicas, through a Redis stream. Nothing is lost without it."""

import asyncio
import logging
from datetime import timedelta
from typing import Any
from uuid import UUID

import msgspec
from redis import RedisError
from redis.asyncio import Redis

from citewell.runs.live import LiveRun, Numbered

_KEPT_FOR = timedelta(minutes=10)
_WAIT_MS = 500
_GATHER_SECONDS = 0.25

logger = logging.getLogger(__name__)


class Relay:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def outbox(self, run: LiveRun) -> "Outbox":
        return Outbox(self._redis, run)

    async def read(self, run_id: UUID, after: int, *, wait: bool) -> list[Numbered]:
        streams: Any = await self._redis.xread({_key(run_id): f"0-{after}"}, block=_WAIT_MS if wait else None)
        return [
            (number, event)
            for _, entries in streams
            for _, fields in entries
            for number, event in msgspec.json.decode(fields["events"], type=list[Numbered])
            if number > after
        ]


class Outbox:
    """After one failure it sends no more, so that the stream never has a hole."""

    def __init__(self, redis: Redis, run: LiveRun) -> None:
        self._redis = redis
        self._run = run
        self._sent = 0
        self._has_failed = False

    async def send_during(self, work: asyncio.Future[Any]) -> None:
        """Ends once all that the work emitted is sent."""
        while not work.done():
            await self.send()
            # A round trip for each token would slow the streams that this process serves itself.
            await asyncio.wait([work], timeout=_GATHER_SECONDS)
        await self.send()

    async def send(self) -> None:
        if self._has_failed or not (batch := self._run.since(self._sent)):
            return
        self._sent += len(batch)
        key = _key(self._run.id)
        try:
            async with self._redis.pipeline(transaction=False) as pipeline:
                pipeline.xadd(key, {"events": msgspec.json.encode(batch)}, id=f"0-{batch[-1][0]}")
                pipeline.expire(key, _KEPT_FOR)
                await pipeline.execute()
        except RedisError as error:
            self._has_failed = True
            logger.warning("Other replicas will see only the end of run %s: %r", self._run.id, error)


def _key(run_id: UUID) -> str:
    return f"citewell:run:{run_id}"
