"""Moving a plan's run on. A step's end writes the job that calls this, so it may be called at any time, and twice."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import UUID, uuid4

import msgspec
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.answers import Reply
from citewell.core.errors import CitewellError, UnavailableError
from citewell.core.sayings import speaking
from citewell.core.text import storable
from citewell.db.connection import Database
from citewell.db.outages import explain
from citewell.db.plan_run_tables import PlanRun, PlanRunStep
from citewell.db.run_tables import Run
from citewell.plans.definition import PlanStep
from citewell.plans.running import lifecycle
from citewell.plans.running.state import OPEN, RESULT, Attempt, PlanState, error_of, load
from citewell.plans.running.steps import Steps
from citewell.runs import endings, waiting
from citewell.runs.data_use import DataUse
from citewell.runs.live import LiveRun
from citewell.runs.records import Records
from citewell.runs.reports import Report
from citewell.runs.runs import Runs, Work

MOST_INTERRUPTIONS = 5
"""Of one step, which may itself be what kills its workers."""
_SWEEP_SECONDS = 2

logger = logging.getLogger(__name__)


class Engine:
    def __init__(self, database: Database, runs: Runs, records: Records, steps: Steps) -> None:
        self._database = database
        self._runs = runs
        self._records = records
        self._steps = steps

    async def advance(self, job: dict[str, Any]) -> None:
        """The job is done once the steps are under way. None starts before its row is committed."""
        async with self._database.begin() as session:
            if (state := await load(session, UUID(job["runId"]), lock=True)) is None:
                return
            lost = [each.run.id for each in state.attempts.values() if each.is_interrupted]
            starts = await self._decide(session, state) if state.plan.ended_at is None else []
        for start in starts:
            start()
        if state.plan.ended_at is None:
            await self._resume_answered(state)
            await self._cancel_called_by(lost)
        elif state.run.status != "completed":
            await self._stop_steps(state)

    async def cancel(self, run_id: UUID) -> None:
        """With all below it. The stop also writes a job, which finishes this if the process does not."""
        async with self._database.begin() as session:
            state = await load(session, run_id, lock=True)
            if state is None or state.plan.ended_at:
                return
            await endings.stop(session, run_id)
            await lifecycle.end(session, state, Reply("stopped", "", [], []))
        await self._stop_steps(state)

    async def keep_recovering(self) -> None:
        """Until cancelled. Closing a step whose worker is silent also shuts that worker out, should it wake."""
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            try:
                async with self._database.begin() as session:
                    await endings.close_abandoned(session, Run.parent_id.is_not(None))
            except Exception as error:
                if explain(error) is None:
                    logger.exception("The steps of lost workers could not be handed on")

    async def _decide(self, session: AsyncSession, state: PlanState) -> list[Callable[[], object]]:
        for attempt in state.attempts.values():
            if attempt.is_interrupted:
                await _fail_unless_repeatable(session, attempt)
        if ending := _ending(state):
            await lifecycle.end(session, state, *ending)
            return []
        starts = [await self._begin(session, state, step) for step in state.due()]
        lifecycle.sum_up(state)
        was_waiting, state.run.status = state.run.status == "waiting", "waiting" if state.can_only_wait else "running"
        if state.run.parent_id and was_waiting != (state.run.status == "waiting"):
            await waiting.advance_plan(session, state.run.parent_id)
        return [start for start in starts if start]

    async def _begin(self, session: AsyncSession, state: PlanState, step: PlanStep) -> Callable[[], object] | None:
        """Gives what starts the step in this process. A sub-plan needs nothing, since it has a job of its own."""
        row = state.rows.get(step.id) or PlanRunStep(
            plan_run_id=state.run.id, step_id=step.id, attempts=0, interruptions=0
        )
        seconds_before = state.seconds_worked
        seconds_left = state.plan.budget_seconds - seconds_before
        columns = {"conversation_id": state.run.conversation_id, "parent_id": state.run.id}
        columns |= lifecycle.grounds_of(state.before(step) or [state.run])
        given, run, start = None, None, None
        work: Work = partial(self._steps.perform, state, step, seconds_left, None)
        try:
            given = await self._steps.input_of(state, step)
            if step.plan is not None:
                saved, plan = await self._steps.sub_plan(state, step, given, seconds_left)
                run = await lifecycle.begin(session, saved, plan, **columns)
        except UnavailableError:
            raise
        except CitewellError as error:
            work = partial(_refuse, error)
        if run is None:
            question = storable(f"{state.definition.name}: {step.title or step.id}")
            run = Run(id=uuid4(), question=question, status="running", stop_requested=False, **columns)
            session.add(run)
            await session.flush()
            live = LiveRun(run.id, run.conversation_id)
            live.documents, live.data = set(run.documents), DataUse.stored(run.data)
            start = partial(self._start, state, live, work)
        row.interruptions += step.id in state.attempts
        row.attempts += 1
        row.run_id, row.input, row.seconds_before, row.is_void = run.id, given, seconds_before, False
        session.add(row)
        state.rows[step.id], state.children[run.id] = row, run
        return start

    async def _resume_answered(self, state: PlanState) -> None:
        attempts = state.attempts
        for step in state.steps:
            each = attempts.get(step.id)
            is_answered = each is not None and each.run.status == "queued" and not each.run.is_plan
            if each and is_answered and (taken := await self._records.take_up(each.run.id)):
                seconds_left = state.plan.budget_seconds - each.row.seconds_before
                self._start(state, taken[0], partial(self._steps.perform, state, step, seconds_left, taken[1]))

    def _start(self, state: PlanState, run: LiveRun, work: Work) -> None:
        run.parent_id, run.depth = state.run.id, state.plan.depth
        with speaking(state.caller.language):
            self._runs.start(run, work)

    async def _stop_steps(self, state: PlanState) -> None:
        for run in state.in_status(*OPEN):
            if run.is_plan:
                await self.cancel(run.id)
            else:
                await self._records.request_stop(run.id)
        await self._cancel_called_by(list(state.children))

    async def _cancel_called_by(self, run_ids: list[UUID]) -> None:
        if not run_ids:
            return
        called = select(PlanRun.id).where(PlanRun.called_by.in_(run_ids), PlanRun.ended_at.is_(None))
        async with self._database.session() as session:
            called_ids = (await session.scalars(called)).all()
        for run_id in called_ids:
            await self.cancel(run_id)


def _ending(state: PlanState) -> tuple[Reply, str] | None:
    if state.run.stop_requested:
        return Reply("stopped", "", [], []), "null"
    if result := state.completed.get(RESULT.id):
        return result.reply, Report.stored(result.run).value
    if not state.failed or state.in_status("queued", "running"):
        return None
    step, attempt = state.failed[0]
    why = error_of(attempt.reply) if attempt.run.status == "failed" else "It was cancelled."
    what = "The result could not be made." if step is RESULT else f"The step “{step.title or step.id}” failed."
    return Reply("failed", storable(f"{what} {why}"), [], []), "null"


async def _fail_unless_repeatable(session: AsyncSession, attempt: Attempt) -> None:
    """Its notice already says what is known of each risky call."""
    if any(each.outcome for each in await waiting.inputs_of(session, attempt.run.id)):
        why = "Its worker stopped after a risky call had begun, so it was not repeated."
    elif attempt.row.interruptions + 1 >= MOST_INTERRUPTIONS:
        why = f"Its worker stopped {MOST_INTERRUPTIONS} times. Look in the system log, then retry."
    else:
        return
    reply = Reply("failed", why, [], [], notice=attempt.reply.notice)
    final = endings.final_event(reply, attempt.run.id, attempt.run.conversation_id)
    attempt.run.status, attempt.run.result = "failed", msgspec.to_builtins(final.as_answer())


async def _refuse(error: CitewellError, _: LiveRun) -> Reply:
    raise error
