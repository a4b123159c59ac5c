"""What every engine does, and the limits that they share."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from citewell.business_data.engines.cells import Rows
from citewell.business_data.engines.errors import QueryTimeoutError, SourceDownError
from citewell.business_data.guard import GuardedSql
from citewell.business_data.schema import Schema
from citewell.db.connection import Database

CONNECT_SECONDS = 5
INSPECT_SECONDS = 120
MAX_CONCURRENT_QUERIES = 4
_QUEUE_SECONDS = 30


class Engine(ABC):
    def __init__(self) -> None:
        self._places = asyncio.Semaphore(MAX_CONCURRENT_QUERIES)

    async def inspect(self) -> Schema:
        """Every table and view that the login can read."""
        async with self._turn(INSPECT_SECONDS):
            return await self._inspect()

    async def run(self, guarded: GuardedSql, *, seconds: float) -> Rows:
        async with self._turn(seconds):
            return await self._run(guarded, seconds)

    async def can_write(self) -> bool:
        """Whether the login could do more than read, were it not for the guard."""
        async with self._turn(INSPECT_SECONDS):
            return await self._can_write()

    async def is_citewells_own(self, database: Database) -> bool:
        return False

    async def close(self) -> None:
        """Wait for the queries under way, whose connections end with them."""
        for _ in range(MAX_CONCURRENT_QUERIES):
            await self._places.acquire()
        for _ in range(MAX_CONCURRENT_QUERIES):
            self._places.release()

    @abstractmethod
    async def _inspect(self) -> Schema: ...

    @abstractmethod
    async def _run(self, guarded: GuardedSql, seconds: float) -> Rows: ...

    @abstractmethod
    async def _can_write(self) -> bool: ...

    @asynccontextmanager
    async def _turn(self, seconds: float) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(_QUEUE_SECONDS):
                await self._places.acquire()
        except TimeoutError:
            raise SourceDownError("The database is busy with other questions. Try again in a moment.") from None
        try:
            # The server keeps the time. This is for one that has fallen silent.
            async with asyncio.timeout(seconds + CONNECT_SECONDS + 1):
                yield
        except TimeoutError:
            raise QueryTimeoutError(seconds) from None
        finally:
            self._places.release()
