"""The records of plans' runs, as each reader may see them now."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import msgspec
from sqlalchemy import ColumnElement, Select, exists, select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import aliased, defer

from citewell.core.answers import Reply
from citewell.core.errors import NotFoundError
from citewell.core.sayings import speaking
from citewell.core.shapes import Page
from citewell.core.waiting import PendingInput
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.paging import Columns, Window, fetch_page
from citewell.db.plan_run_tables import PlanRun
from citewell.db.plan_tables import PlanVersion
from citewell.db.run_tables import Conversation, Run, RunInput, RunStatus
from citewell.db.settings_store import SettingsStore
from citewell.plans.definition import PlanDefinition, Step
from citewell.plans.running.shapes import (
    Entry,
    PlanName,
    PlanResult,
    PlanRunListing,
    PlanRunRecord,
    RunSummary,
    RunTimes,
    RunTokens,
    StepRecord,
    StepStatus,
)
from citewell.plans.running.state import OPEN, Attempt, PlanState, error_of, is_its_version, load
from citewell.plans.store import definition_of
from citewell.runs.callers import Caller
from citewell.runs.conversations import begun_by, open_to
from citewell.runs.data_use import Readable
from citewell.runs.grounds import Grounds, Losses, touched, withheld
from citewell.runs.live import Numbered
from citewell.runs.records import milestones_of, reply_of, stored_events
from citewell.runs.reports import Report
from citewell.runs.runs import Runs
from citewell.runs.waiting import as_pending


class PlanRecords:
    def __init__(self, database: Database, settings: SettingsStore, runs: Runs, readable: Readable) -> None:
        self._database = database
        self._settings = settings
        self._runs = runs
        self._losses = Losses(database, readable)

    async def get(self, caller: Caller, run_id: UUID) -> PlanRunRecord:
        async with self._database.session() as session:
            # So that all of the tree is of one moment.
            await session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            await check_open(session, caller, run_id)
            states = await _tree(session, run_id)
            runs = [run for state in states.values() for run in (state.run, *state.children.values())]
            run_ids = [run.id for run in runs]
            events = await stored_events(session, [run.id for run in runs if not run.is_plan])
            pending, called = await _pending(session, run_ids), await _called(session, run_ids)
        for run in runs:
            if run.status == "running" and not run.is_plan:
                live = await self._runs.so_far(run.id)
                events[run.id] += milestones_of([event for number, event in live if number > run.resumed_after], 0)
        lost = await self._losses.among(caller, *(touched(run, reply_of(run)) for run in runs))
        shows_details = caller.is_admin or (await self._settings.read()).show_details
        with speaking(caller.language):
            return _Reading(states, events, pending, called, lost, shows_details).record(states[run_id])

    async def page(
        self, caller: Caller, window: Window, plan_id: UUID | None, status: RunStatus | None
    ) -> Page[PlanRunListing]:
        """Without those that are part of another plan's run."""
        calling = aliased(Run)
        is_part = exists().where(calling.id == PlanRun.called_by, calling.parent_id.is_not(None))
        query = _kept(select(PlanRun, Run, PlanVersion), begun_by(caller)).join(PlanVersion, is_its_version())
        query = query.where(Run.parent_id.is_(None), ~is_part).options(defer(Run.result), defer(PlanRun.parameters))
        query = query.where(PlanRun.plan_id == plan_id) if plan_id else query
        query = query.where(Run.status == status) if status else query
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query.order_by(PlanRun.created_at.desc(), PlanRun.id), window)
        return Page([_listing(plan, run, definition_of(version)) for plan, run, version in rows], total)


async def check_open(session: AsyncSession, caller: Caller, run_id: UUID) -> None:
    if await session.scalar(_kept(select(PlanRun.id), open_to(caller)).where(PlanRun.id == run_id)) is None:
        raise NotFoundError("That run does not exist, was deleted, or belongs to someone else.")


@dataclass(frozen=True)
class _Reading:
    states: dict[UUID, PlanState]
    events: defaultdict[UUID, list[Numbered]]
    pending: defaultdict[UUID, list[PendingInput]]
    called: defaultdict[UUID, list[UUID]]
    lost: Grounds
    shows_details: bool

    def record(self, state: PlanState) -> PlanRunRecord:
        run, reply, steps = state.run, reply_of(state.run), self._steps(state)
        notice, result, error = self._notice(run), None, None
        if reply and run.status == "completed":
            value = Report.stored(run).read_value()
            result = PlanResult(reply.answer, value, reply.citations, reply.table)
            result = PlanResult(notice, None, [], None) if notice else result
        elif reply and run.status == "failed":
            error = notice or error_of(reply)
        statuses = [step.status for step in steps]
        not_found = sum(step.outcome == "not_found" for step in steps)
        listing = msgspec.structs.asdict(_listing(state.plan, run, state.definition))
        return PlanRunRecord(
            **listing | {"status": self._status(state)},
            # A sub-plan's come from earlier steps.
            parameters={} if notice and (run.parent_id or state.plan.called_by) else state.plan.parameters,
            steps=steps,
            result=result,
            pending=[each for step in steps for each in step.pending],
            error=error,
            summary=RunSummary(len(steps), statuses.count("completed"), statuses.count("failed"), not_found),
            withheld=bool(notice),
        )

    def _status(self, state: PlanState) -> RunStatus:
        """It runs from the moment that an input is answered, before a worker has seen that."""
        if state.run.status != "waiting":
            return state.run.status
        inner = (self.states[run.id] for run in state.in_status("waiting") if run.is_plan)
        return (
            "waiting" if state.can_only_wait and all(self._status(each) == "waiting" for each in inner) else "running"
        )

    def _steps(self, state: PlanState) -> list[StepRecord]:
        attempts = state.attempts
        return [self._step(state, step, attempts.get(step.id)) for step in state.definition.steps]

    def _step(self, state: PlanState, step: Step, attempt: Attempt | None) -> StepRecord:
        blank = _unbegun(state, step)
        if attempt is None:
            return blank
        run, status = attempt.run, self._step_status(state, attempt)
        report, inner = Report.stored(run), self._steps(self.states[run.id]) if run.is_plan else []
        ended_at = None if run.status in OPEN else run.heartbeat_at
        begun = msgspec.structs.replace(
            blank,
            status=status,
            run_id=run.id,
            steps=inner,
            times=RunTimes(run.created_at, ended_at, round(1000 * report.seconds)),
            tokens=RunTokens(report.input_tokens, report.output_tokens),
        )
        if notice := self._notice(run):
            return msgspec.structs.replace(begun, text=notice, withheld=True)
        return msgspec.structs.replace(
            begun,
            input=attempt.row.input if self.shows_details or step.kind != "tool" else None,
            entries=[event for _, event in self.events[run.id] if isinstance(event, Entry)],
            pending=[*self.pending[run.id], *(each for below in inner for each in below.pending)] * (status in OPEN),
            called_runs=self.called[run.id],
            **_outcome(attempt.reply, attempt.value, status),
        )

    def _step_status(self, state: PlanState, attempt: Attempt) -> StepStatus:
        run = attempt.run
        if run.status not in OPEN and not attempt.is_interrupted:
            return "completed" if run.status == "completed" else "failed" if run.status == "failed" else "cancelled"
        if state.plan.ended_at:
            return "cancelled"
        return (
            "waiting" if (self._status(self.states[run.id]) if run.is_plan else run.status) == "waiting" else "running"
        )

    def _notice(self, run: Run) -> str | None:
        lost = touched(run, reply_of(run)) & self.lost
        return withheld(lost).answer if lost else None


def _outcome(reply: Reply, value: Any, status: StepStatus) -> dict[str, Any]:
    if status == "completed":
        made = {"text": reply.answer, "value": value, "citations": reply.citations, "table": reply.table}
        return {"outcome": reply.outcome, "notice": reply.notice, **made}
    if status == "failed":
        return {"outcome": "failed", "error": error_of(reply)}
    return {"outcome": "stopped", "notice": reply.notice} if status == "cancelled" else {}


def _unbegun(state: PlanState, step: Step) -> StepRecord:
    return StepRecord(
        id=step.id,
        title=step.title or step.id,
        kind=step.kind,
        status="skipped" if state.plan.ended_at else "pending",
        after=state.needs[step.id],
        run_id=None,
        attempts=row.attempts if (row := state.rows.get(step.id)) else 0,
        input=None,
        outcome=None,
        text=None,
        value=None,
        citations=[],
        table=None,
        notice=None,
        error=None,
        entries=[],
        pending=[],
        steps=[],
        called_runs=[],
        withheld=False,
        times=RunTimes(None, None, 0),
        tokens=RunTokens(0, 0),
    )


def _listing(plan: PlanRun, run: Run, said: PlanDefinition) -> PlanRunListing:
    report = Report.stored(run)
    return PlanRunListing(
        id=run.id,
        status=run.status,
        plan=PlanName(plan.plan_id, said.name, said.tool_name, said.service_group),
        version=plan.version,
        caller=plan.asker,
        conversation_id=plan.told_in,
        created_at=plan.created_at,
        times=RunTimes(plan.created_at, plan.ended_at, round(1000 * report.seconds)),
        tokens=RunTokens(report.input_tokens, report.output_tokens),
    )


def _kept(query: Select[*Columns], whose: ColumnElement[bool]) -> Select[*Columns]:
    query = query.select_from(PlanRun).join(Run, Run.id == PlanRun.id)
    return query.join(Conversation, Conversation.id == Run.conversation_id).where(whose, PlanRun.deleted_at.is_(None))


async def _tree(session: AsyncSession, run_id: UUID) -> dict[UUID, PlanState]:
    state = await load(session, run_id)
    assert state
    states = {run_id: state}
    for run in state.children.values():
        if run.is_plan:
            states |= await _tree(session, run.id)
    return states


async def _pending(session: AsyncSession, run_ids: list[UUID]) -> defaultdict[UUID, list[PendingInput]]:
    pending = defaultdict(list)
    query = select(RunInput).where(among(RunInput.run_id, run_ids), RunInput.state == "pending")
    for row in await session.scalars(query.order_by(RunInput.position)):
        pending[row.run_id].append(as_pending(row))
    return pending


async def _called(session: AsyncSession, run_ids: list[UUID]) -> defaultdict[UUID, list[UUID]]:
    called: defaultdict[Any, list[UUID]] = defaultdict(list)
    query = select(PlanRun.called_by, PlanRun.id).where(among(PlanRun.called_by, run_ids))
    for called_by, run_id in await session.execute(query.order_by(PlanRun.created_at)):
        called[called_by].append(run_id)
    return called
