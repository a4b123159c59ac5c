"""Keeps a running process off a database that another release has migrated since it started."""

import logging
from typing import Any

import asyncpg
from sqlalchemy import event
from sqlalchemy.ext.asyncio import AsyncEngine

from citewell.core.errors import UnavailableError
from citewell.core.sayings import say

logger = logging.getLogger(__name__)

_WAIT_SECONDS = 15


class RevisionGuard:
    """Older code would misread the newer tables, and would not know a newer rule on who may read what."""

    def __init__(self, engine: AsyncEngine) -> None:
        self._expected: str | None = None
        self._reported: str | None = None
        event.listen(engine.sync_engine, "checkout", self._on_checkout)

    def expect(self, revision: str) -> None:
        self._expected = revision

    async def check(self, connection: asyncpg.Connection) -> None:
        if self._expected is None:
            return
        try:
            # This waits while a migration holds the table.
            found = await connection.fetchval("SELECT version_num FROM alembic_version", timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise UnavailableError(say("being_upgraded")) from None
        if found == self._expected:
            return
        if found != self._reported:
            self._reported = found
            logger.error(
                "The database has gone from revision %s to %s, so this process no longer uses it. "
                "Stop it, and start the release that migrated the database.",
                *(self._expected, found),
            )
        raise UnavailableError(say("being_upgraded"))

    def _on_checkout(self, connection: Any, *_: object) -> None:
        connection.run_async(self.check)
