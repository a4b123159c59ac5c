"""Plans' runs as MCP clients get them: at once if they end soon, and otherwise from `plan_result`."""

from collections.abc import Awaitable, Callable
from typing import Annotated
from uuid import UUID

import msgspec
from msgspec import Meta

from citewell.core.answers import Reply
from citewell.core.languages import Language
from citewell.core.shapes import Shape
from citewell.models.chat import ToolCall, ToolSpec
from citewell.protocols.answer_text import answer_text
from citewell.tools.errands import Cancel, Report

# Many clients give up on a call after a minute.
WAIT_SECONDS = 45


class PlanResultCall(Shape, frozen=True, forbid_unknown_fields=True):
    run_id: Annotated[UUID, Meta(description="From the call that began the plan.")]
    wait_seconds: Annotated[int, Meta(ge=0, le=WAIT_SECONDS, description="For a run that is still working.")] = 20


PLAN_RESULT = ToolSpec(
    "plan_result",
    "Get the result of a plan that had not finished when you called it, or learn what it still waits for.",
    msgspec.json.schema(PlanResultCall)["$defs"]["PlanResultCall"],
)


class Collector:
    """The principal of one call."""

    seconds = WAIT_SECONDS
    leaves_it_running = True

    def __init__(self, run_began: Callable[[UUID], Awaitable[None]]) -> None:
        self._run_began = run_began
        self.report: Report | None = None

    async def began(self, run_id: UUID, cancel: Cancel) -> None:
        await self._run_began(run_id)

    def take(self, call: ToolCall, report: Report) -> str:
        self.report = report
        return report.text or report.standing


def report_texts(report: Report, language: Language) -> list[str]:
    """Many clients give their model nothing but these."""
    ending = f"status: {report.status}\nrunId: {report.run_id}"
    if report.has_failed:
        return [report.standing, ending]
    if report.status != "completed":
        return [report.standing, f"There is no result yet. Call {PLAN_RESULT.name} with this runId later.", ending]
    reply = Reply("answered", report.text, list(report.citations), [], table=report.table)
    value = [] if report.value is None else [f"value: {msgspec.json.encode(report.value).decode()}"]
    return [answer_text(reply, language), *value, ending]
