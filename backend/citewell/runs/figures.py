"""What the dashboard counts of a run."""

import time

from sqlalchemy import update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.events import FinalEvent
from citewell.db.connection import Database
from citewell.db.log_tables import RunFigures
from citewell.runs.live import LiveRun
from citewell.runs.reports import Report


async def count_run(session: AsyncSession, final: FinalEvent, run: LiveRun | None) -> None:
    """Without `run`, no process was working on it. One that waits is counted, and corrected when it has gone on."""
    figures: dict[str, object] = {"outcome": final.outcome, "duration_ms": None, **(_tokens(run) if run else {})}
    if run and final.outcome not in {"stopped", "failed"}:
        figures["duration_ms"] = round(1000 * (time.monotonic() - run.began))
    row = insert(RunFigures).values(run_id=final.run_id, **figures)
    has_waited = RunFigures.outcome == "needs_input"
    await session.execute(row.on_conflict_do_update(index_elements=[RunFigures.run_id], set_=figures, where=has_waited))


async def count_plan(session: AsyncSession, final: FinalEvent, report: Report) -> None:
    """Once, however many steps and retries it had. Its time is not that of an answer, and is left out."""
    figures = {"outcome": final.outcome, "input_tokens": report.input_tokens, "output_tokens": report.output_tokens}
    row = insert(RunFigures).values(run_id=final.run_id, **figures)
    await session.execute(row.on_conflict_do_update(index_elements=[RunFigures.run_id], set_=figures))


async def count_on(session: AsyncSession, run: LiveRun) -> None:
    """From where it began to wait, so that the wait itself is no part of its time."""
    if figures := await session.get(RunFigures, run.id):
        run.input_tokens, run.output_tokens = figures.input_tokens, figures.output_tokens
        run.began -= (figures.duration_ms or 0) / 1000


async def count_later_tokens(database: Database, run: LiveRun) -> None:
    """A title or a summary is written after the answer."""
    async with database.begin() as session:
        await session.execute(update(RunFigures).where(RunFigures.run_id == run.id).values(**_tokens(run)))


def _tokens(run: LiveRun) -> dict[str, int]:
    return {"input_tokens": run.input_tokens, "output_tokens": run.output_tokens}
