"""The events of a run. A channel only translates these."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from msgspec.structs import asdict

from citewell.core.answers import Answer, Citation, ContextUse, SentenceCheck
from citewell.core.observing import observed
from citewell.core.results import ResultTable
from citewell.core.shapes import Shape
from citewell.core.waiting import PendingInput

StageName = Literal["rewrite", "search", "rerank", "gate", "read", "images", "write", "check", "query"]
Guard = Literal[
    "repeated-call", "retrieval-misses", "time-budget", "step-limit", "empty-promise", "unusable-reply", "blocked"
]
StageStatus = Literal["started", "done", "failed", "skipped"]


class MetaEvent(Shape, frozen=True, tag="meta"):
    run_id: UUID
    conversation_id: UUID


class StageEvent(Shape, frozen=True, tag="stage"):
    stage: StageName
    status: StageStatus
    duration_ms: int | None = None
    query: str | None = None
    """What will be searched for."""
    count: int | None = None
    """How many passages the stage passed on."""
    detail: str | None = None
    """Why the stage failed, was skipped or did only part of its work."""


class ThinkingEvent(Shape, frozen=True, tag="thinking"):
    text: str


class ToolCallEvent(Shape, frozen=True, tag="tool-call"):
    call_id: str
    name: str
    arguments: str


class ToolProgressEvent(Shape, frozen=True, tag="tool-progress"):
    call_id: str
    text: str


class ToolResultEvent(Shape, frozen=True, tag="tool-result"):
    call_id: str
    name: str
    ok: bool
    result: str
    """Its beginning, if it is long."""
    duration_ms: int


class GuardEvent(Shape, frozen=True, tag="guard"):
    guard: Guard
    detail: str


class SourceEvent(Shape, frozen=True, tag="source"):
    citation: Citation


class TableEvent(Shape, frozen=True, tag="table"):
    table: ResultTable


class InputRequiredEvent(Shape, frozen=True, tag="input-required"):
    input: PendingInput


class TokenEvent(Shape, frozen=True, tag="token"):
    text: str


class RetractEvent(Shape, frozen=True, tag="retract"):
    """The tokens and sources so far are void."""


class CheckEvent(Shape, frozen=True, tag="check"):
    check: SentenceCheck


class ContextUpdateEvent(ContextUse, frozen=True, tag="context-update"):
    pass


class ErrorEvent(Shape, frozen=True, tag="error"):
    detail: str


class FinalEvent(Answer, frozen=True, tag="final"):
    def as_answer(self) -> Answer:
        return Answer(**asdict(self))


Event = (
    MetaEvent
    | StageEvent
    | ThinkingEvent
    | ToolCallEvent
    | ToolProgressEvent
    | ToolResultEvent
    | GuardEvent
    | SourceEvent
    | TableEvent
    | InputRequiredEvent
    | TokenEvent
    | RetractEvent
    | CheckEvent
    | ContextUpdateEvent
    | ErrorEvent
    | FinalEvent
)
Emit = Callable[[Event], None]


@dataclass
class StageResult:
    status: StageStatus = "done"
    query: str | None = None
    count: int | None = None
    detail: str | None = None


@contextmanager
def stage(emit: Emit, name: StageName) -> Iterator[StageResult]:
    """Announce a stage, then report how it ended. The body fills in the result."""
    emit(StageEvent(name, "started"))
    result, began = StageResult(), time.perf_counter()
    try:
        with observed("stage", name) as activity:
            yield result
            activity.outcome = "ok" if result.status == "done" else result.status
    except Exception:
        result.status = "failed"
        raise
    finally:
        duration_ms = round((time.perf_counter() - began) * 1000)
        emit(StageEvent(name, result.status, duration_ms, result.query, result.count, result.detail))
