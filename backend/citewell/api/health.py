"""Whether this process is alive, and whether it can do its work."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from litestar import get, head
from sqlalchemy import select

from citewell.api.access import OPEN
from citewell.api.backend import Backend
from citewell.api.dependencies import TheBackend
from citewell.core.errors import BusyError, UnavailableError
from citewell.core.sayings import say
from citewell.core.sayings.keys import Saying
from citewell.core.shapes import Shape

Result = TypeVar("Result")

PATIENCE_SECONDS = 3.0


class Health(Shape, frozen=True):
    status: str


@get("/health", opt=OPEN, tags=["Operations"], operation_id="getHealth")
async def health(backend: TheBackend) -> Health:
    """Readiness: 503, naming the service, while the database or Redis is down or silent."""
    return await check_health(backend)


@get("/health/live", opt=OPEN, tags=["Operations"], operation_id="getLiveness")
async def liveness() -> Health:
    """200 for as long as the process responds. It asks no service, since a restart would mend none."""
    return Health("ok")


# Uptime monitors often ask with HEAD.
@head("/health", opt=OPEN, include_in_schema=False)
async def _health_status(backend: TheBackend) -> None:
    await check_health(backend)


@head("/health/live", opt=OPEN, include_in_schema=False)
async def _liveness_status() -> None:
    pass


PROBES = health, liveness, _health_status, _liveness_status


async def check_health(backend: Backend) -> Health:
    if backend.intake.is_draining:
        raise BusyError("This replica is shutting down. Ask another.", retry_after=1)
    checks = promptly(_ping_database(backend), "database_down"), promptly(ping_redis(backend), "redis_down")
    for result in await asyncio.gather(*checks, return_exceptions=True):
        if result is not None:
            raise result
    return Health("ok")


async def promptly(asking: Coroutine[Any, Any, Result], otherwise: Saying) -> Result:
    """Not by `asyncio.timeout`, which would wait while the driver takes leave of a server that hangs."""
    task = asyncio.create_task(asking)
    try:
        if (await asyncio.wait([task], timeout=PATIENCE_SECONDS))[0]:
            return task.result()
        raise UnavailableError(say(otherwise))
    finally:
        task.cancel()


async def _ping_database(backend: Backend) -> None:
    async with backend.database.session() as session:
        await session.execute(select(1))


async def ping_redis(backend: Backend) -> None:
    await backend.redis.ping()
