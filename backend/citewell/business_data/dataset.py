"""A source at one revision, as its askers see it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from citewell.business_data.keys import Keys, with_keys
from citewell.business_data.link import changed_meanwhile
from citewell.business_data.plain.interpreter import Interpreter
from citewell.business_data.queries import Asker, Origin, Queries
from citewell.business_data.schema import Schema, StoredValues
from citewell.business_data.values import ValueReading
from citewell.core.errors import CitewellError
from citewell.core.results import ResultTable
from citewell.db.data_source_tables import DataSource

FRESH_SECONDS = 300
RETRY_SECONDS = 20
_FIRST_REPLY_SECONDS = 1
_FIRST_READING_SECONDS = 3

logger = logging.getLogger(__name__)


@dataclass
class _Known:
    values: StoredValues
    keys: Keys
    interpreter: asyncio.Future[Interpreter]


class Dataset:
    def __init__(
        self,
        source: DataSource,
        schema: Schema,
        queries: Queries,
        *,
        max_rows: int,
        is_current: Callable[[], Awaitable[bool]],
    ) -> None:
        self.id = source.id
        self.name = source.name
        self.revision = source.revision
        self.document_id = source.document_id
        self.schema = schema
        self.max_rows = max_rows
        self._queries = queries
        self._is_current = is_current
        self._known: _Known | None = None
        self._reading: ValueReading | None = None
        self._renewal: asyncio.Task[None] | None = None
        self._started = self._due = 0.0

    async def run(self, sql: str, *, caller: Asker, origin: Origin, question: str = "") -> ResultTable:
        # A chat model may take a minute to write its SQL, and the policy may have been narrowed since it began.
        if not await self._is_current():
            raise changed_meanwhile()
        return await self._queries.run(
            sql, self.schema, max_rows=self.max_rows, caller=caller, origin=origin, question=question
        )

    async def values(self) -> StoredValues:
        """Those that are at hand. A source that is down has none, or its last ones."""
        return (await self._at_hand()).values

    async def interpreter(self) -> Interpreter:
        return await asyncio.shield((await self._at_hand()).interpreter)

    def renew(self) -> None:
        """Reads the stored values in the background, if they are old."""
        if time.monotonic() >= self._due:
            self._started, self._due = time.monotonic(), float("inf")
            self._renewal = asyncio.create_task(self._read())

    async def warm(self, seconds: float) -> None:
        """Waits until the stored values have been read once, or the reading is this old."""
        self.renew()
        if self._renewal and not (self._known and self._known.values):
            await asyncio.wait([self._renewal], timeout=max(0, self._started + seconds - time.monotonic()))

    async def close(self) -> None:
        self._due = float("inf")
        if self._renewal:
            self._renewal.cancel()
            await asyncio.wait([self._renewal])
        self._due = float("inf")

    async def _at_hand(self) -> _Known:
        self.renew()
        if self._known is None:
            await self.warm(_FIRST_REPLY_SECONDS)
        if self._known is None and self._reading and self._reading.has_reply.is_set():
            await self.warm(_FIRST_READING_SECONDS)
        self._known = self._known or self._know(self._reading)
        return self._known

    async def _read(self) -> None:
        pause = RETRY_SECONDS
        try:
            async with self._queries.for_values() as run:
                self._reading = reading = ValueReading(self.schema, run)
                await reading.read()
            if self._known is None or (self._known.values, self._known.keys) != (reading.found, reading.keys):
                known = self._know(reading)
                # The last one serves until this one is built.
                self._known = self._known or known
                await asyncio.shield(known.interpreter)
                self._known = known
            self._reading, pause = None, FRESH_SECONDS
        except Exception as error:
            is_bug = not isinstance(error, CitewellError)
            logger.warning("The stored values of %r could not be read: %s", self.name, error, exc_info=is_bug)
        finally:
            self._due = time.monotonic() + pause

    def _know(self, reading: ValueReading | None) -> _Known:
        values, keys = (dict(reading.found), set(reading.keys)) if reading else ({}, set())
        building = asyncio.to_thread(lambda: Interpreter(with_keys(self.schema, keys), values))
        return _Known(values, keys, asyncio.ensure_future(building))
