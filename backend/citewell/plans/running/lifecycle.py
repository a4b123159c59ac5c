"""Writing that a plan's run begins, ends, or is tried again."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any
from uuid import UUID, uuid4

import msgspec
from sqlalchemy import delete, func, null, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.answers import Reply
from citewell.core.errors import InvalidInputError
from citewell.core.events import MetaEvent
from citewell.core.settings import Settings
from citewell.db.plan_run_tables import PlanRun
from citewell.db.run_tables import Conversation, Run, RunEvent
from citewell.plans.placeholders import as_text
from citewell.plans.running.state import PlanState, load
from citewell.plans.store import SavedPlan
from citewell.runs.data_use import DataUse
from citewell.runs.endings import final_event, finish
from citewell.runs.figures import count_plan
from citewell.runs.grounds import touched
from citewell.runs.records import reply_of
from citewell.runs.reports import Report
from citewell.runs.waiting import advance_plan

_QUESTION_LENGTH = 500


def check_depth(depth: int, saved: SavedPlan, settings: Settings) -> None:
    if depth > settings.plan_depth_limit:
        raise InvalidInputError(
            f"“{saved.definition.name}” was not run, because plans may be only {settings.plan_depth_limit} deep. "
            "Check whether a plan calls itself, or have an admin raise the limit."
        )


async def begin(session: AsyncSession, saved: SavedPlan, plan: PlanRun, **of_run: Any) -> Run:
    given = ", ".join(f"{name}: {text}" for name, value in plan.parameters.items() if (text := as_text(value)))
    question = f"{saved.definition.name} ({given[:_QUESTION_LENGTH]})" if given else saved.definition.name
    run = Run(id=uuid4(), question=question, status="queued", is_plan=True, **of_run)
    session.add(run)
    await session.flush()
    plan.id, plan.plan_id, plan.version = run.id, saved.id, saved.version
    session.add(plan)
    await advance_plan(session, run.id)
    return run


def grounds_of(runs: Iterable[Run]) -> dict[str, Any]:
    """As the columns of a run that draws on all of these."""
    grounds = [touched(run, reply_of(run)) for run in runs]
    documents = {document for each in grounds for document in each.documents}
    use = DataUse(read={part for each in grounds for part in each.data}, relayed=documents)
    return {"documents": sorted(documents), "data": msgspec.to_builtins(use, order="sorted")}


def sum_up(state: PlanState, value: str = "null") -> Report:
    reports = [Report.stored(run) for run in state.children.values()]
    tokens = sum(each.input_tokens for each in reports), sum(each.output_tokens for each in reports)
    report = Report(state.seconds_worked, *tokens, value)
    grounds = grounds_of([state.run, *state.children.values()])
    state.run.report, state.run.documents, state.run.data = report.as_stored(), grounds["documents"], grounds["data"]
    return report


async def end(session: AsyncSession, state: PlanState, reply: Reply, value: str = "null") -> None:
    plan, run, report = state.plan, state.run, sum_up(state, value)
    plan.ended_at, plan.sealed, run.status = datetime.now(UTC), None, "running"
    await session.flush()
    final = final_event(reply, run.id, run.conversation_id)
    await finish(session, final, [(1, final)])
    # Retention counts from here.
    await _touch(session, run.conversation_id)
    if not (run.parent_id or plan.called_by):
        await count_plan(session, final, report)
    if plan.told_in and reply.outcome != "stopped" and await _touch(session, plan.told_in):
        await _tell(session, plan.told_in, run, reply)


async def reopen(session: AsyncSession, state: PlanState, seconds: float, **anew: Any) -> None:
    """Sets aside each step that did not complete. A sub-plan keeps its own completed steps."""
    for attempt in state.attempts.values():
        if attempt.run.status == "completed":
            continue
        if attempt.run.is_plan and (inner := await load(session, attempt.run.id, lock=True)):
            await reopen(session, inner, seconds, **anew)
        else:
            attempt.row.is_void, attempt.row.interruptions = True, 0
    again = {"ended_at": None, "budget_seconds": state.seconds_worked + seconds, **anew}
    await session.execute(update(PlanRun).where(PlanRun.id == state.run.id).values(again))
    await session.execute(delete(RunEvent).where(RunEvent.run_id == state.run.id))
    opened = {"status": "queued", "result": null(), "stop_requested": False}
    await session.execute(update(Run).where(Run.id == state.run.id).values(opened))
    await advance_plan(session, state.run.id)


async def _touch(session: AsyncSession, conversation_id: UUID) -> bool:
    change = update(Conversation).where(Conversation.id == conversation_id).values(updated_at=func.now())
    return await session.scalar(change.returning(Conversation.id)) is not None


async def _tell(session: AsyncSession, conversation_id: UUID, run: Run, reply: Reply) -> None:
    turn = Run(id=uuid4(), conversation_id=conversation_id, question=run.question, query=run.question)
    turn.documents, turn.data = run.documents, run.data
    session.add(turn)
    await session.flush()
    final = final_event(reply, turn.id, conversation_id)
    await finish(session, final, [(1, MetaEvent(turn.id, conversation_id)), (2, final)])
