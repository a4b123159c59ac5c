"""What passes between a question and a tool that hands a part of it to a run of its own."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol
from uuid import UUID

from citewell.core.answers import Citation
from citewell.core.results import ResultTable
from citewell.core.shapes import Shape
from citewell.models.chat import ToolCall
from citewell.runs.callers import Caller
from citewell.runs.channels import Channel
from citewell.runs.grounds import Grounds

ReportStatus = Literal["queued", "running", "waiting", "completed", "failed", "cancelled"]


class Report(Shape, frozen=True, kw_only=True):
    """How that run stands."""

    run_id: UUID
    status: ReportStatus
    url: str
    standing: str
    """One line of Markdown that says so, and where to look or answer."""
    text: str = ""
    """Like all that follows, only of a completed run. Markdown with `[n]` markers."""
    value: Any = None
    citations: Sequence[Citation] = ()
    table: ResultTable | None = None


class Principal(Protocol):
    """Whoever waits for the run."""

    @property
    def run_id(self) -> UUID | None: ...

    @property
    def seconds_left(self) -> float | None:
        """Of a time budget that the run must keep within."""

    async def began(self, run_id: UUID, cancel: Callable[[], Awaitable[None]]) -> None: ...

    def take(self, call: ToolCall, report: Report, grounds: Grounds) -> str:
        """Gives the call's result."""


@dataclass(frozen=True)
class Errand:
    caller: Caller
    channel: Channel
    principal: Principal | None = None
