"""From the rows of a run and its sub-plans to its record."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import msgspec

from citewell.core.answers import Reply
from citewell.core.waiting import PendingInput
from citewell.db.plan_run_tables import PlanRun
from citewell.db.run_tables import Run, RunStatus
from citewell.plans.definition import PlanDefinition, PlanStep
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
from citewell.plans.running.state import OPEN, Attempt, PlanState, error_of
from citewell.runs.grounds import Grounds, touched, withheld
from citewell.runs.live import Numbered
from citewell.runs.records import reply_of
from citewell.runs.reports import Report


@dataclass(frozen=True)
class Reading:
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
        listing = msgspec.structs.asdict(listing_of(state.plan, run, state.definition))
        listing["status"] = self._status(state)
        return PlanRunRecord(
            **listing,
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

    def _step(self, state: PlanState, step: PlanStep, attempt: Attempt | None) -> StepRecord:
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


def _unbegun(state: PlanState, step: PlanStep) -> StepRecord:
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


def listing_of(plan: PlanRun, run: Run, said: PlanDefinition) -> PlanRunListing:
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
