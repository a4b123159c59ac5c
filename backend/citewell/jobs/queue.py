"""The queue as the rest of Citewell sees it."""

import json
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from pgqueuer import Queries
from sqlalchemy import select, text
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.db.connection import Database
from citewell.jobs.runner import Handler, Runner, lane_name

# No worker takes a locked job, so the one found cannot run before the change that needs it has been committed.
_WAITING = text("SELECT 1 FROM pgqueuer WHERE entrypoint = :lane AND status = 'queued' LIMIT 1 FOR SHARE")


async def add_jobs(
    session: AsyncSession, kind: str, payloads: Sequence[dict[str, Any]], *, heavy: bool = False
) -> None:
    if not payloads:
        return
    queries = await _queries(session)
    encoded: list[bytes | None] = [json.dumps(payload, default=str).encode() for payload in payloads]
    await queries.enqueue([lane_name(kind, heavy=heavy)] * len(encoded), encoded, [0] * len(encoded))


async def add_job_once(session: AsyncSession, kind: str, payload: dict[str, Any], *, after: timedelta) -> None:
    """Unless one of its kind is waiting already. A worker runs one of them at a time."""
    lane = lane_name(kind, heavy=True)
    if not await session.scalar(_WAITING, {"lane": lane}):
        await (await _queries(session)).enqueue(lane, json.dumps(payload).encode(), execute_after=after)


async def _queries(session: AsyncSession) -> Queries:
    connection: Any = (await (await session.connection()).get_raw_connection()).driver_connection
    # SQLAlchemy sends BEGIN with its first statement; without one, the job would survive a rollback.
    if not connection.is_in_transaction():
        await session.execute(select(1))
    return Queries.from_asyncpg_connection(connection)


class JobQueue:
    """A job runs at least once, so its handler must bear being run again."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def enqueue(self, session: AsyncSession, kind: str, payload: dict[str, Any], *, heavy: bool = False) -> None:
        """Part of the session's transaction. Heavy jobs take turns in a lane of their own, and hold up no others."""
        await self.enqueue_all(session, kind, [payload], heavy=heavy)

    async def enqueue_all(
        self, session: AsyncSession, kind: str, payloads: Sequence[dict[str, Any]], *, heavy: bool = False
    ) -> None:
        await add_jobs(session, kind, payloads, heavy=heavy)

    async def run(self, handlers: Mapping[str, Handler]) -> None:
        """Work until cancelled, then hand unfinished jobs back. Outlasts a database outage."""
        await Runner(self._database.dsn, handlers).run()
