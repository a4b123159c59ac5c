"""How a plan's run stands, and what it can do next."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

import msgspec
from sqlalchemy import ColumnElement, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.answers import Reply
from citewell.db.plan_run_tables import PlanRun, PlanRunStep
from citewell.db.plan_tables import PlanVersion
from citewell.db.run_tables import Run
from citewell.plans.definition import PlanDefinition, PlanStep
from citewell.plans.placeholders import dependencies
from citewell.plans.store import definition_of
from citewell.runs.records import reply_of
from citewell.runs.reports import Report
from citewell.runs.saved_callers import SavedCaller

STEPS_AT_ONCE = 6
"""Of one run. One that waits for a person takes no place."""
RESULT = PlanStep(id="(result)", title="Result")
"""Built like a last step, because it may need a model."""
OPEN = ("queued", "running", "waiting")


@dataclass(frozen=True)
class Attempt:
    """A step's latest."""

    row: PlanRunStep
    run: Run

    @property
    def is_interrupted(self) -> bool:
        """Its worker was shut down or lost."""
        return self.run.status == "cancelled" and not self.run.stop_requested

    @property
    def has_failed(self) -> bool:
        return self.run.status in {"failed", "cancelled"} and not self.is_interrupted

    @property
    def reply(self) -> Reply:
        return reply_of(self.run) or Reply("stopped", "", [], [])

    @property
    def value(self) -> Any:
        return Report.stored(self.run).read_value()


@dataclass
class PlanState:
    plan: PlanRun
    run: Run
    definition: PlanDefinition
    rows: dict[str, PlanRunStep]
    children: dict[UUID, Run]
    """Every attempt of every step."""

    @cached_property
    def needs(self) -> dict[str, list[str]]:
        return dependencies(self.definition.steps) | {RESULT.id: [step.id for step in self.definition.steps]}

    @property
    def caller(self) -> SavedCaller:
        return msgspec.convert(self.plan.caller, SavedCaller)

    @property
    def steps(self) -> list[PlanStep]:
        return [*self.definition.steps, RESULT]

    @property
    def attempts(self) -> dict[str, Attempt]:
        """In the order of the steps."""
        rows = (row for step in self.steps if (row := self.rows.get(step.id)) and not row.is_void)
        return {row.step_id: Attempt(row, self.children[row.run_id]) for row in rows}

    @property
    def completed(self) -> dict[str, Attempt]:
        return {step_id: each for step_id, each in self.attempts.items() if each.run.status == "completed"}

    @property
    def failed(self) -> list[tuple[PlanStep, Attempt]]:
        """The first to fail comes first."""
        attempts = self.attempts
        failed = [(step, each) for step in self.steps if (each := attempts.get(step.id)) and each.has_failed]
        return sorted(failed, key=lambda pair: pair[1].run.heartbeat_at)

    def in_status(self, *statuses: str) -> list[Run]:
        return [run for run in self.children.values() if run.status in statuses]

    def due(self) -> list[PlanStep]:
        """Those that can begin now. After a failure none does, and those under way may finish."""
        if self.failed:
            return []
        attempts, completed = self.attempts, self.completed
        unbegun = [step for step in self.steps if step.id not in attempts or attempts[step.id].is_interrupted]
        ready = [step for step in unbegun if all(need in completed for need in self.needs[step.id])]
        return ready[: max(0, STEPS_AT_ONCE - len(self.in_status("queued", "running")))]

    @property
    def can_only_wait(self) -> bool:
        is_busy = self.in_status("queued", "running") or self.due() or self.failed
        return not is_busy and bool(self.in_status("waiting"))

    @property
    def seconds_worked(self) -> float:
        """Steps that ran side by side count once. Waiting for a person or for a worker does not count."""
        ends = (each.row.seconds_before + Report.stored(each.run).seconds for each in self.attempts.values())
        return max(ends, default=0)

    def before(self, step: PlanStep) -> Sequence[Run]:
        return [self.children[self.rows[need].run_id] for need in self.needs[step.id]]


def is_its_version() -> ColumnElement[bool]:
    return (PlanVersion.plan_id == PlanRun.plan_id) & (PlanVersion.number == PlanRun.version)


async def load(session: AsyncSession, run_id: UUID, *, lock: bool = False) -> PlanState | None:
    """Whoever changes a plan's run holds this lock, and takes those of sub-plans only after it."""
    query = select(PlanRun, PlanVersion).join(PlanVersion, is_its_version()).where(PlanRun.id == run_id)
    query = query.with_for_update(of=PlanRun) if lock else query
    if (found := (await session.execute(query.execution_options(populate_existing=True))).first()) is None:
        return None
    family = select(Run, PlanRunStep).outerjoin(PlanRunStep, PlanRunStep.run_id == Run.id)
    family = family.where((Run.id == run_id) | (Run.parent_id == run_id)).execution_options(populate_existing=True)
    members = (await session.execute(family)).all()
    runs = {run.id: run for run, _ in members}
    rows = {row.step_id: row for _, row in members if row and row.plan_run_id == run_id}
    return PlanState(found[0], runs.pop(run_id), definition_of(found[1]), rows, runs)


def error_of(reply: Reply) -> str:
    return " ".join(filter(None, [reply.answer, reply.notice]))
