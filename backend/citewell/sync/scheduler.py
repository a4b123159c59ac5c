"""A worker's loop over the sources that are due."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

import msgspec
from sqlalchemy import case, func, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.audit import Audit
from citewell.db.connection import Database
from citewell.db.outages import DatabaseDownError, explain
from citewell.db.sync_tables import SyncSource
from citewell.knowledge.documents import Documents
from citewell.sync.mirror import Mirror, UnfollowedError
from citewell.sync.results import SyncResult
from citewell.sync.sources import Sources

SYNCS_AT_ONCE = 3
_TICK_SECONDS = 1

logger = logging.getLogger(__name__)


class Scheduler:
    def __init__(
        self,
        database: Database,
        sources: Sources,
        documents: Documents,
        check_format: Callable[[str], None],
        audit: Audit,
    ) -> None:
        self._database = database
        self._sources = sources
        self._documents = documents
        self._check_format = check_format
        self._audit = audit
        self._places = asyncio.Semaphore(SYNCS_AT_ONCE)

    async def run(self) -> None:
        """Until cancelled. Outlasts a database outage."""
        tasks: dict[UUID, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            while True:
                await asyncio.sleep(_TICK_SECONDS)
                tasks = {collection_id: task for collection_id, task in tasks.items() if not task.done()}
                for collection_id in await self._due():
                    if collection_id not in tasks:
                        tasks[collection_id] = group.create_task(self.sync_if_due(collection_id))

    async def sync_if_due(self, collection_id: UUID) -> None:
        """Returns at once if another worker is syncing this source."""
        try:
            async with self._places, self._database.engine.connect() as connection:
                try:
                    async with self._database.session(bind=connection) as session:
                        if source := await _claim(session, collection_id):
                            with suppress(UnfollowedError):
                                await _record(session, source, await self._sync(session, source))
                finally:
                    # Closing the connection, rather than pooling it, drops the lock however this ends.
                    await connection.invalidate()
        except Exception as error:
            logger.warning("A sync was cut short, and will be taken up again: %r", error)

    async def _due(self) -> list[UUID]:
        query = select(SyncSource.collection_id).where(SyncSource.due_at <= func.now()).order_by(SyncSource.due_at)
        try:
            async with self._database.session() as session:
                return list(await session.scalars(query))
        except Exception as error:
            if explain(error) is None:
                logger.warning("The sources that are due could not be listed: %r", error)
            return []

    async def _sync(self, session: AsyncSession, source: SyncSource) -> SyncResult:
        mirror = Mirror(session, source, self._documents, self._check_format, self._audit)
        try:
            await mirror.run(self._sources.origin(source))
        except Exception as error:
            known = explain(error)
            if isinstance(error, UnfollowedError) or isinstance(known, DatabaseDownError):
                raise
            if known is None:
                logger.exception("The sync of %r failed", source.location)
            else:
                logger.warning("The sync of %r failed: %s", source.location, known)
            return mirror.tally.result(str(known or "Something went wrong; the server's log has the cause."))
        return mirror.tally.result(None)


async def _claim(session: AsyncSession, collection_id: UUID) -> SyncSource | None:
    async with session.begin():
        if not await session.scalar(
            select(func.pg_try_advisory_lock(func.hashtextextended(f"sync{collection_id}", 0)))
        ):
            return None
        source = await session.scalar(
            select(SyncSource).where(SyncSource.collection_id == collection_id, SyncSource.due_at <= func.now())
        )
        session.expunge_all()
        return source


async def _record(session: AsyncSession, source: SyncSource, result: SyncResult) -> None:
    next_due = func.now() + timedelta(minutes=source.interval_minutes)
    # A sync that was asked for meanwhile has moved the time, and is still to come.
    due_at = case((SyncSource.due_at == source.due_at, next_due), else_=SyncSource.due_at)
    async with session.begin():
        await session.execute(
            update(SyncSource)
            .where(SyncSource.collection_id == source.collection_id, SyncSource.origin == source.origin)
            .values(due_at=due_at, last_result=msgspec.to_builtins(result))
        )
