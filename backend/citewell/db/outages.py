"""Telling a service that is down from a fault of ours."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import asyncpg
import redis
import sqlalchemy.exc

from citewell.core.disk import is_out_of_space
from citewell.core.errors import CitewellError, DiskFullError, UnavailableError
from citewell.core.sayings import say

Result = TypeVar("Result")

_DATABASE_DOWN = (
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,  # From a query that is sent just as the server says that it is going.
    sqlalchemy.exc.TimeoutError,
)


class DatabaseDownError(UnavailableError):
    def __init__(self) -> None:
        super().__init__(say("database_down"))


def explain(error: BaseException) -> CitewellError | None:
    """The error as a person should hear of it, or None for a bug."""
    if isinstance(error, CitewellError):
        return error
    if isinstance(error, redis.ConnectionError | redis.TimeoutError):
        return UnavailableError(say("redis_down"))
    if isinstance(error, asyncpg.DiskFullError):
        return DiskFullError(say("database_full"))
    if is_out_of_space(error):
        return DiskFullError(say("disk_full"))
    if isinstance(error, _DATABASE_DOWN) or getattr(error, "connection_invalidated", False):
        return DatabaseDownError()
    return explain(error.__cause__) if error.__cause__ else None


async def survive_outage(attempt: Callable[[], Awaitable[Result]]) -> Result:
    """Try until the service is back."""
    while True:
        try:
            return await attempt()
        except Exception as error:
            if not isinstance(explain(error), UnavailableError):
                raise
        await asyncio.sleep(1)
