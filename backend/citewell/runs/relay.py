"""Carries a run's events to the other replicas, through a Redis stream. Nothing is lost without it."""

import asyncio
import logging
from datetime import timedelta
from typing import Any
from uuid import UUID

import msgspec
from redis import RedisError
from redis.asyncio import Redis

from citewell.core.events import FinalEvent
from citewell.runs.live import LiveRun, Numbered

_KEPT_FOR = timedelta(minutes=10)
_WAIT_MS = 500
_GATHER_SECONDS = 0.25

logger = logging.getLogger(__name__)


class Relay:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    async def publish(self, run: LiveRun) -> None:
        try:
            async for batch in run.batches():
                async with self._redis.pipeline(transaction=False) as pipeline:
                    pipeline.xadd(_key(run.id), {"events": msgspec.json.encode(batch)}, id=f"0-{batch[-1][0]}")
                    pipeline.expire(_key(run.id), _KEPT_FOR)
                    await pipeline.execute()
                # A round trip for each token would slow the streams that this process serves itself.
                await asyncio.sleep(0 if isinstance(batch[-1][1], FinalEvent) else _GATHER_SECONDS)
        except RedisError as error:
            logger.warning("Other replicas will see only the end of run %s: %r", run.id, error)

    async def read(self, run_id: UUID, after: int, *, wait: bool) -> list[Numbered]:
        streams: Any = await self._redis.xread({_key(run_id): f"0-{after}"}, block=_WAIT_MS if wait else None)
        return [
            (number, event)
            for _, entries in streams
            for _, fields in entries
            for number, event in msgspec.json.decode(fields["events"], type=list[Numbered])
            if number > after
        ]


def _key(run_id: UUID) -> str:
    return f"citewell:run:{run_id}"
