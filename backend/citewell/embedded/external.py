"""A first contact with the servers that the operator names, so that a wrong address is explained before any work."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import asyncpg
import redis
from sqlalchemy.exc import ArgumentError

from citewell.core.errors import SetupError
from citewell.db.connection import Database
from citewell.db.outages import DatabaseDownError

_SECONDS = 5


def check_database(url: str) -> None:
    try:
        if not url.startswith("postgres"):
            raise ValueError
        # In a thread, because the caller may have an event loop of its own.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, _connect(Database(url))).result()
    except (ArgumentError, ValueError, OverflowError, asyncpg.InterfaceError):
        # Without the cause, which may repeat the password.
        raise SetupError(
            "CITEWELL_DATABASE_URL is not a PostgreSQL address. "
            "Write it as postgresql://USER:PASSWORD@HOST:5432/DATABASE, with any @ / : ? # in the password %-escaped."
        ) from None
    except DatabaseDownError as error:
        raise SetupError(
            f"Cannot use the database at CITEWELL_DATABASE_URL: {_cause(error.__cause__)}. "
            "Check the address and that the server runs, or unset it to use the embedded PostgreSQL."
        ) from error


def check_redis(url: str) -> None:
    try:
        with redis.Redis.from_url(url, socket_connect_timeout=_SECONDS, socket_timeout=_SECONDS) as client:
            client.ping()
    except (ValueError, TypeError):
        raise SetupError(
            "CITEWELL_REDIS_URL is not a Redis address. "
            "Write it as redis://:PASSWORD@HOST:6379/0, with any @ / : ? # in the password %-escaped."
        ) from None
    except redis.RedisError as error:
        raise SetupError(
            f"Cannot use Redis at CITEWELL_REDIS_URL: {_cause(error)}. "
            "Check the address and that the server runs, or unset it to use the embedded Valkey."
        ) from error


async def _connect(database: Database) -> None:
    try:
        async with database.engine.connect():
            pass
    finally:
        await database.close()


def _cause(error: BaseException | None) -> str:
    return str(error).rstrip(".") or "it did not answer in time"
