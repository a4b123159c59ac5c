"""Keeping the files of deleted and replaced documents for as long as somebody copies from an earlier snapshot."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import func, select

from citewell.db.connection import Database

_HOLD_LOCK = 0x63770211
_PAUSE_SECONDS = 0.5


@asynccontextmanager
async def holding_files(database: Database) -> AsyncIterator[None]:
    """Take the snapshot inside. The hold ends with its process."""
    async with database.session() as session:
        await session.execute(select(func.pg_advisory_xact_lock_shared(_HOLD_LOCK)))
        yield


async def wait_for_holds(database: Database) -> None:
    """A later hold need not be waited for: its snapshot no longer knows the files that have been let go."""
    while True:
        async with database.session() as session:
            if await session.scalar(select(func.pg_try_advisory_xact_lock(_HOLD_LOCK))):
                return
        await asyncio.sleep(_PAUSE_SECONDS)
