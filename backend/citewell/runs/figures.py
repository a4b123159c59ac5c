"""What the dashboard counts of a run."""

import time

from sqlalchemy import update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.events import FinalEvent
from citewell.db.connection import Database
from citewell.db.log_tables import RunFigures
from citewell.runs.live import LiveRun


async def count_run(session: AsyncSession, final: FinalEvent, run: LiveRun | None) -> None:
    """Without `run`, it was lost with its process."""
    row = insert(RunFigures).values(run_id=final.run_id, outcome=final.outcome, **(_tokens(run) if run else {}))
    if run and final.outcome not in {"stopped", "failed"}:
        row = row.values(duration_ms=round(1000 * (time.monotonic() - run.began)))
    await session.execute(row.on_conflict_do_nothing())


async def count_later_tokens(database: Database, run: LiveRun) -> None:
    """A title or a summary is written after the answer."""
    async with database.begin() as session:
        await session.execute(update(RunFigures).where(RunFigures.run_id == run.id).values(**_tokens(run)))


def _tokens(run: LiveRun) -> dict[str, int]:
    return {"input_tokens": run.input_tokens, "output_tokens": run.output_tokens}
