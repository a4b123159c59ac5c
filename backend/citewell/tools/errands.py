"""What passes between a question and a tool that hands a part of it to a run of its own."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol
from uuid import UUID

from citewell.core.answers import Citation
from citewell.core.results import ResultTable
from citewell.core.shapes import Shape
from citewell.db.run_tables import RunStatus
from citewell.models.chat import ToolCall
from citewell.runs.callers import Caller
from citewell.runs.channels import Channel

Cancel = Callable[[], Awaitable[object]]


class Report(Shape, frozen=True, kw_only=True):
    """How that run stands."""

    run_id: UUID
    status: RunStatus
    url: str
    standing: str
    """One line of Markdown that says so, and where to look or answer."""
    text: str = ""
    """Like all that follows, only of a completed run. Markdown with `[n]` markers."""
    value: Any = None
    citations: Sequence[Citation] = ()
    table: ResultTable | None = None

    @property
    def has_failed(self) -> bool:
        return self.status in {"failed", "cancelled"}


class Principal(Protocol):
    """Whoever waits for the run."""

    @property
    def seconds(self) -> float:
        """For which it can wait."""

    @property
    def leaves_it_running(self) -> bool:
        """Otherwise the run must end within those seconds."""

    async def began(self, run_id: UUID, cancel: Cancel) -> None:
        """Told of a run that may outlive the call."""

    def take(self, call: ToolCall, report: Report) -> str:
        """Gives the call's result."""


@dataclass(frozen=True)
class Errand:
    caller: Caller
    channel: Channel
    principal: Principal | None = None
