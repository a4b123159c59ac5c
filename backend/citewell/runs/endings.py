"""Writing how a run ends: with an answer, with what it waits for, stopped while it waited, or lost with its process."""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

import msgspec
from sqlalchemy import ColumnElement, delete, exists, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.answers import Outcome, Reply
from citewell.core.events import ErrorEvent, FinalEvent
from citewell.core.observing import note
from citewell.core.sayings import say
from citewell.db.log_tables import RunFigures
from citewell.db.run_tables import Run, RunEvent, RunInput, RunStatus
from citewell.runs import waiting
from citewell.runs.actions import with_actions
from citewell.runs.figures import count_run
from citewell.runs.live import Numbered, Pause
from citewell.runs.shortfalls import forget_refusal

ABANDONED_AFTER = timedelta(seconds=15)
# Above every number that the lost process can have sent.
AFTER_ALL_EVENTS = 1_000_000_000
_STATUS: dict[Outcome, RunStatus] = {"stopped": "cancelled", "failed": "failed"}


def final_event(reply: Reply, run_id: UUID, conversation_id: UUID) -> FinalEvent:
    return FinalEvent(**msgspec.structs.asdict(reply), run_id=run_id, conversation_id=conversation_id)


async def finish(
    session: AsyncSession, final: FinalEvent, events: Sequence[Numbered], pause: Pause | None = None, **learnt: object
) -> bool:
    """False if it had ended already."""
    status = "waiting" if pause else _STATUS.get(final.outcome, "completed")
    ending = (
        update(Run)
        .where(Run.id == final.run_id, Run.status == "running")
        .values(status=status, heartbeat_at=func.now(), result=msgspec.to_builtins(final.as_answer()), **learnt)
    )
    if not (
        ended := (await session.execute(ending.returning(Run.replaces_id, Run.stop_requested, Run.parent_id))).first()
    ):
        return False
    rows = [{"run_id": final.run_id, "number": n, "data": msgspec.to_builtins(event)} for n, event in events]
    await session.execute(insert(RunEvent), rows)
    if pause:
        waiting.add_inputs(session, final.run_id, pause, final.pending, events[-1][0])
    if ended.parent_id:
        await waiting.advance_plan(session, ended.parent_id)
    is_stopgap = final.outcome == "not_found" and final.notice is not None
    if ended.replaces_id and status in {"completed", "waiting"} and not is_stopgap:
        await session.execute(update(Run).where(Run.id == final.run_id).values(replaces_id=None))
        await session.execute(delete(Run).where(Run.id == ended.replaces_id))
        await forget_refusal(session, ended.replaces_id)
    if pause and ended.stop_requested:
        await stop(session, final.run_id)
    return True


async def stop(session: AsyncSession, run_id: UUID) -> None:
    """One that no process works on ends here. Any other ends when its process next looks."""
    if (run := await waiting.locked(session, run_id)) is None:
        return
    run.stop_requested = True
    if run.is_plan:
        await waiting.advance_plan(session, run_id)
        return
    if run.status not in {"waiting", "queued"}:
        return
    unanswered = update(RunInput).where(RunInput.run_id == run_id, RunInput.state == "pending")
    await session.execute(unanswered.values(state="cancelled", decided_at=func.now()))
    await waiting.restate(session, run)
    await waiting.take_checkpoint(session, run_id)
    if run.status == "waiting":
        await waiting.reopen(session, run_id, "running")
    run.status = "running"
    await session.flush()
    final = await _unattended(session, Reply("stopped", "", [], []), run)
    await finish(session, final, [(run.resumed_after + 1, final)])


async def close_abandoned(session: AsyncSession, which: ColumnElement[bool]) -> None:
    """A step counts as stopped, though nobody asked for that, and so its plan starts it again."""
    silent = Run.status == "running", Run.heartbeat_at < func.now() - ABANDONED_AFTER, ~Run.is_plan
    detail = say("server_stopped")
    for run in (await session.scalars(select(Run).where(which, *silent).order_by(Run.id))).all():
        final = await _unattended(session, Reply("stopped" if run.parent_id else "failed", detail, [], []), run)
        if await finish(session, final, [(AFTER_ALL_EVENTS, ErrorEvent(detail)), (AFTER_ALL_EVENTS + 1, final)]):
            note("lost", "step" if run.parent_id else "question")


async def reopen_abandoned(session: AsyncSession, run_id: UUID) -> bool:
    """For a run whose process was only cut off from the database, and has given its asker the answer."""
    closing = RunEvent.run_id == run_id, RunEvent.number >= AFTER_ALL_EVENTS
    reopening = update(Run).where(Run.id == run_id, Run.status == "failed", exists().where(*closing))
    if not await session.scalar(reopening.values(status="running").returning(Run.id)):
        return False
    await session.execute(delete(RunEvent).where(*closing))
    await session.execute(delete(RunFigures).where(RunFigures.run_id == run_id))
    return True


async def _unattended(session: AsyncSession, reply: Reply, run: Run) -> FinalEvent:
    settlements = map(waiting.as_settlement, await waiting.inputs_of(session, run.id))
    final = final_event(with_actions(reply, settlements), run.id, run.conversation_id)
    if not run.parent_id:
        await count_run(session, final, None)
    return final
