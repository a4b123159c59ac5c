"""The record of a plan's run, and the events by which it is followed."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from citewell.core.answers import Citation, Outcome
from citewell.core.events import (
    GuardEvent,
    StageEvent,
    ThinkingEvent,
    ToolCallEvent,
    ToolProgressEvent,
    ToolResultEvent,
)
from citewell.core.results import ResultTable
from citewell.core.shapes import Shape
from citewell.core.waiting import PendingInput
from citewell.db.run_tables import RunStatus

StepKind = Literal["ask", "tool", "plan", "form"]
StepStatus = Literal["pending", "running", "waiting", "completed", "failed", "cancelled", "skipped"]
"""Pending: not begun yet. Skipped: the run ended before it began."""
Entry = StageEvent | ThinkingEvent | ToolCallEvent | ToolProgressEvent | ToolResultEvent | GuardEvent


class PlanResult(Shape, frozen=True):
    text: str
    """Markdown with `[n]` markers."""
    value: Any
    citations: list[Citation]
    table: ResultTable | None


class RunTimes(Shape, frozen=True):
    started_at: datetime | None
    ended_at: datetime | None
    duration_ms: int
    """Spent working, so without any wait for a person."""


class RunTokens(Shape, frozen=True):
    input: int
    output: int


class RunSummary(Shape, frozen=True):
    """Counts of the plan's own steps."""

    steps: int
    completed: int
    failed: int
    not_found: int


class PlanName(Shape, frozen=True):
    id: UUID
    name: str
    tool_name: str
    service_group: str


class StepRecord(Shape, frozen=True, kw_only=True):
    id: str
    title: str
    kind: StepKind
    status: StepStatus
    after: list[str]
    run_id: UUID | None
    """Of its latest attempt. A sub-plan's is the id of a plan run."""
    attempts: int
    input: Any
    """With placeholders filled: the question, the tool's arguments, the sub-plan's parameters or the form's title."""
    outcome: Outcome | None
    text: str | None
    value: Any
    citations: list[Citation]
    table: ResultTable | None
    notice: str | None
    error: str | None
    entries: list[Entry]
    pending: list[PendingInput]
    steps: list["StepRecord"]
    """A sub-plan's."""
    called_runs: list[UUID]
    """The plan runs that it began as tools."""
    withheld: bool
    """It drew on something that the reader has lost, so `text` is a notice and the rest is empty."""
    times: RunTimes
    tokens: RunTokens


class PlanRunListing(Shape, frozen=True, kw_only=True):
    id: UUID
    status: RunStatus
    plan: PlanName
    version: int
    caller: str | None
    """None for a guest."""
    conversation_id: UUID | None
    created_at: datetime
    times: RunTimes
    tokens: RunTokens


class PlanRunRecord(PlanRunListing, frozen=True, kw_only=True):
    parameters: dict[str, Any]
    steps: list[StepRecord]
    result: PlanResult | None
    """None until it is completed."""
    pending: list[PendingInput]
    """All that it waits for, in sub-plans too. A run can have some while another branch still works."""
    error: str | None
    summary: RunSummary
    withheld: bool


class PlanRunEvent(Shape, frozen=True, tag="run"):
    """The whole record. It opens a stream, and comes again whenever more than steps have changed."""

    run: PlanRunRecord


class PlanStepEvent(Shape, frozen=True, tag="step"):
    """Takes the place of the run's step with the same id."""

    step: StepRecord


class PlanFinalEvent(Shape, frozen=True, tag="final"):
    """The run has ended, or can only wait."""

    run: PlanRunRecord


PlanEvent = PlanRunEvent | PlanStepEvent | PlanFinalEvent
