"""How much work is in the queue."""

from dataclasses import dataclass

from sqlalchemy import text

from citewell.db.connection import Database
from citewell.jobs.runner import ABANDONED_AFTER

# A job whose worker has died is waiting again, though its row says that it was picked.
_BY_KIND = text("""
    SELECT kind,
        count(*) FILTER (WHERE due <= now()),
        count(*) FILTER (WHERE due > now() AND is_picked),
        count(*) FILTER (WHERE due > now() AND NOT is_picked),
        greatest(0, extract(epoch FROM now() - min(due)))::float
    FROM (
        SELECT split_part(entrypoint, ':', 1) AS kind, status = 'picked' AS is_picked,
            CASE WHEN status = 'picked' THEN heartbeat + :abandoned_after ELSE execute_after END AS due
        FROM pgqueuer
    ) AS jobs
    GROUP BY kind
""")


@dataclass(frozen=True)
class Backlog:
    kind: str
    waiting: int
    running: int
    delayed: int
    """Not yet due, as after a failed try."""
    oldest_seconds: float
    """How long the first of those that wait has been due."""


async def backlogs(database: Database) -> list[Backlog]:
    async with database.session() as session:
        return [Backlog(*row) for row in await session.execute(_BY_KIND, {"abandoned_after": ABANDONED_AFTER})]
