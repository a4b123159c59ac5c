"""The queue as the rest of Citewell sees it."""

import json
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from typing import Any

from pgqueuer import Queries
from sqlalchemy import select, text
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.observing import Observer, job_headers
from citewell.db.connection import Database
from citewell.db.outages import DatabaseDownError
from citewell.jobs.runner import Handler, Runner, lane_name

# No worker takes a locked job, so the one found cannot run before the change that needs it has been committed.
_WAITING = text("SELECT 1 FROM pgqueuer WHERE entrypoint = :lane AND status = 'queued' LIMIT 1 FOR SHARE")
# That lock also holds off a job which is being called off, however long the transaction takes.
_CALL_OFF = text("DELETE FROM pgqueuer WHERE id = :id AND status = 'queued' RETURNING id")
_MAKE_DUE = text("UPDATE pgqueuer SET execute_after = now() WHERE id = :id")
_TIME_TO_BEGIN = timedelta(seconds=30)
_NTH = text("SELECT 1 FROM pgqueuer WHERE entrypoint = ANY(:lanes) OFFSET :before LIMIT 1")


async def add_jobs(
    session: AsyncSession, kind: str, payloads: Sequence[dict[str, Any]], *, heavy: bool = False
) -> None:
    if not payloads:
        return
    queries = await _queries(session)
    encoded: list[bytes | None] = [json.dumps(payload, default=str).encode() for payload in payloads]
    lanes: list[str] = [lane_name(kind, heavy=heavy)] * len(encoded)
    await queries.enqueue(lanes, encoded, [0] * len(encoded), headers=[job_headers()] * len(encoded))


async def add_job_once(session: AsyncSession, kind: str, payload: dict[str, Any], *, after: timedelta) -> None:
    """Unless one of its kind is waiting already. A worker runs one of them at a time."""
    lane = lane_name(kind, heavy=True)
    if not await session.scalar(_WAITING, {"lane": lane}):
        await (await _queries(session)).enqueue(lane, json.dumps(payload).encode(), execute_after=after)


async def has_backlog(session: AsyncSession, kind: str, jobs: int) -> bool:
    """Whether at least so many are unfinished."""
    lanes = [lane_name(kind, heavy=heavy) for heavy in (False, True)]
    return bool(await session.scalar(_NTH, {"lanes": lanes, "before": jobs - 1}))


async def _queries(session: AsyncSession) -> Queries:
    connection: Any = (await (await session.connection()).get_raw_connection()).driver_connection
    # SQLAlchemy sends BEGIN with its first statement; without one, the job would survive a rollback.
    if not connection.is_in_transaction():
        await session.execute(select(1))
    return Queries.from_asyncpg_connection(connection)


class JobQueue:
    """A job runs at least once, so its handler must bear being run again."""

    def __init__(self, database: Database, observer: Observer | None = None) -> None:
        self._observer = observer
        self._database = database
        self._runners: set[Runner] = set()

    @property
    def is_busy(self) -> bool:
        """Whether this process has jobs in hand."""
        return any(runner.is_busy for runner in self._runners)

    def take_no_more(self) -> None:
        for runner in self._runners:
            runner.takes_jobs = False

    async def enqueue(self, session: AsyncSession, kind: str, payload: dict[str, Any], *, heavy: bool = False) -> None:
        """Part of the session's transaction. Heavy jobs take turns in a lane of their own, and hold up no others."""
        await self.enqueue_all(session, kind, [payload], heavy=heavy)

    async def enqueue_all(
        self, session: AsyncSession, kind: str, payloads: Sequence[dict[str, Any]], *, heavy: bool = False
    ) -> None:
        await add_jobs(session, kind, payloads, heavy=heavy)

    @asynccontextmanager
    async def unless_committed(self, kind: str, payload: dict[str, Any]) -> AsyncIterator[AsyncSession]:
        """A transaction, and a job that runs if it does not commit, even if this process is killed."""
        async with self._database.begin() as session:
            lane, encoded = lane_name(kind, heavy=False), json.dumps(payload).encode()
            (job_id,) = await (await _queries(session)).enqueue(lane, encoded, execute_after=_TIME_TO_BEGIN)
        try:
            async with self._database.begin() as session:
                if not await session.scalar(_CALL_OFF, {"id": job_id}):
                    raise DatabaseDownError
                yield session
        except Exception:
            with suppress(Exception):
                async with self._database.begin() as session:
                    await session.execute(_MAKE_DUE, {"id": job_id})
            raise

    async def run(self, handlers: Mapping[str, Handler]) -> None:
        """Work until cancelled, then hand unfinished jobs back. Outlasts a database outage."""
        self._runners.add(runner := Runner(self._database, handlers, self._observer))
        try:
            await runner.run()
        finally:
            self._runners.discard(runner)
