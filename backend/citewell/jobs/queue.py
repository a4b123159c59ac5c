"""The queue as the rest of Citewell sees it."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pgqueuer import Queries
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.db.connection import Database
from citewell.jobs.runner import Handler, Runner, lane_name


async def add_jobs(
    session: AsyncSession, kind: str, payloads: Sequence[dict[str, Any]], *, heavy: bool = False
) -> None:
    if not payloads:
        return
    connection: Any = (await (await session.connection()).get_raw_connection()).driver_connection
    # SQLAlchemy sends BEGIN with its first statement; without one, the job would survive a rollback.
    if not connection.is_in_transaction():
        await session.execute(select(1))
    queries = Queries.from_asyncpg_connection(connection)
    encoded: list[bytes | None] = [json.dumps(payload, default=str).encode() for payload in payloads]
    await queries.enqueue([lane_name(kind, heavy=heavy)] * len(encoded), encoded, [0] * len(encoded))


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
