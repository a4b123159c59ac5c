"""The one place where a tool runs. Whatever goes wrong comes back as text that a model can act on."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from citewell.core.errors import CitewellError, ConflictError, ForbiddenError, NotFoundError
from citewell.core.events import Emit, ToolCallEvent, ToolProgressEvent, ToolResultEvent
from citewell.core.observing import observed
from citewell.core.text import storable
from citewell.core.waiting import CallOutcome, InputAnswer, InputKind, InputRequest, Risk, Settlement
from citewell.models.chat import ToolCall
from citewell.tools.arguments import arguments_of, check_arguments, identity, outline, written
from citewell.tools.context import ToolContext
from citewell.tools.tool import Tool

CallTool = Callable[[ToolCall], Awaitable[str]]
Decide = Callable[[InputRequest], Awaitable[InputAnswer]]
"""Answers on the spot, in place of a run that waits."""
Track = Callable[[Settlement, CallOutcome], Awaitable[None]]
"""Told `unknown` before a settled call begins, which it may prevent by raising, and then how it ended."""

MAX_RESULT_LENGTH = 40_000
_SHOWN_LENGTH = 2000
_MOST_PROGRESS_LINES = 200
_ASKED_FOR: dict[Risk, InputKind | None] = {"low": None, "medium": "confirmation", "high": "approval"}
_NOBODY = ToolContext()

logger = logging.getLogger(__name__)


class Record(Protocol):
    """Writes to the audit log in the name of whoever the tools work for."""

    async def __call__(
        self, action: str, *, target: str, outcome: str, duration_ms: int, detail: Mapping[str, object]
    ) -> None: ...


@dataclass(frozen=True)
class ToolResult:
    text: str
    ok: bool


class Executor:
    def __init__(
        self,
        tools: Sequence[Tool],
        *,
        timeout: float,
        emit: Emit,
        wrap: Callable[[CallTool], CallTool],
        record: Record,
        context: ToolContext = _NOBODY,
        decide: Decide | None = None,
        track: Track | None = None,
    ) -> None:
        self.tools = {tool.spec.name: tool for tool in tools}
        self._timeout = timeout
        self._emit = emit
        self._wrap = wrap
        self._record = record
        self._context = context
        self._decide = decide
        self._track = track

    def request_for(self, call: ToolCall) -> InputRequest | None:
        """None if nobody need be asked: the call may run at once, or is so wrong that it never will."""
        if (tool := self.tools.get(call.name)) is None or (kind := _kind_for(tool)) is None:
            return None
        try:
            arguments = written(_checked(call, tool))
        except Exception:  # `run` meets the same error, and reports it.
            return None
        return InputRequest(kind, call.name, storable(tool.spec.description), _shown(call.id), arguments)

    async def settle(self, request: InputRequest) -> Settlement | None:
        """None where there is no callback to ask."""
        if self._decide is None:
            return None
        answer = await self._decide(request)
        return Settlement(request, "given" if answer.accept else "declined", answer.value)

    async def run(self, call: ToolCall, settlement: Settlement | None = None) -> ToolResult:
        if settlement is None and (request := self.request_for(call)):
            settlement = await self.settle(request)
        # A model can make up any name, and a client can give its tools any.
        tool = self.tools.get(call.name)
        with observed("tool", "(unknown)" if tool is None else call.name if tool.run else "(client)") as activity:
            result = await self._run(call, settlement)
            if not result.ok:
                activity.outcome = "declined" if settlement and settlement.state != "given" else "failed"
        return result

    async def _run(self, call: ToolCall, settlement: Settlement | None) -> ToolResult:
        call_id, name = _shown(call.id), _shown(call.name)
        self._emit(ToolCallEvent(call_id, name, _shown(call.arguments)))
        if settlement and settlement.state != "given":
            refusal = capped(_refusal(settlement))
            self._emit(ToolResultEvent(call_id, name, False, _shown(refusal), 0))
            return ToolResult(refusal, ok=False)
        result, began = ToolResult("The tool was stopped before it finished.", ok=False), time.perf_counter()
        outcome, progress = "stopped", _Progress(call_id, self._emit)
        try:
            context = replace(self._context, call_id=call_id, progress=progress.report)
            result = await self._attempt(call, self._wrap(partial(self._admit_and_run, settlement, context)))
            outcome = "ok" if result.ok else "failed"
        finally:
            progress.close()
            duration_ms = round((time.perf_counter() - began) * 1000)
            self._emit(ToolResultEvent(call_id, name, result.ok, _shown(result.text), duration_ms))
            detail = {"arguments": _shown(call.arguments), "error": None if result.ok else _shown(result.text)}
            action = "clientToolCall" if settlement and settlement.request.kind == "client" else "toolCall"
            await self._record(action, target=name, outcome=outcome, duration_ms=duration_ms, detail=detail)
        return result

    async def _attempt(self, call: ToolCall, proceed: CallTool) -> ToolResult:
        seconds = (tool.timeout if (tool := self.tools.get(call.name)) else None) or self._timeout
        try:
            async with asyncio.timeout(seconds):
                return ToolResult(capped(await proceed(call)), ok=True)
        except TimeoutError:
            problem = f"The tool gave no result within {seconds:g} s."
        except CitewellError as error:
            problem = str(error)
        except Exception as error:
            # Its message may hold an address or a secret.
            logger.exception("The tool %r failed", call.name)
            problem = f"The tool failed with {type(error).__name__}."
        return ToolResult(capped(f"Error: {problem}"), ok=False)

    async def _admit_and_run(self, settlement: Settlement | None, context: ToolContext, call: ToolCall) -> str:
        """Inside all middleware, so that it judges the call which the tool really gets."""
        if (tool := self.tools.get(call.name)) is None:
            raise NotFoundError(f"There is no tool named {call.name}. The tools are: {', '.join(self.tools)}.")
        arguments = _checked(call, tool)
        if settlement is None or not _covers(settlement.request, call, tool):
            if tool.run is None or tool.risk != "low":
                raise ForbiddenError(f"{call.name} did not run, because nobody has agreed to exactly this call.")
            return await tool.run(arguments, context)
        if settlement.outcome is not None:
            raise ConflictError(f"{call.name} has run already, and an agreed call runs only once.")
        await self._note(settlement, "unknown")
        try:
            text = await tool.run(arguments, context) if tool.run else _as_text(settlement.value)
        except TimeoutError:
            raise
        except Exception:
            await self._note(settlement, "failed")
            raise
        await self._note(settlement, "ok")
        return text

    async def _note(self, settlement: Settlement, outcome: CallOutcome) -> None:
        settlement.outcome = outcome
        if self._track:
            await self._track(settlement, outcome)


class _Progress:
    """One call's lines, from whichever thread. One that outlives its call is not heard."""

    def __init__(self, call_id: str, emit: Emit) -> None:
        self._call_id = call_id
        self._emit = emit
        self._loop = asyncio.get_running_loop()
        self._lines: list[str] = []
        self._sent = 0
        self._is_closed = False

    def report(self, text: str) -> None:
        if not self._is_closed and len(self._lines) < _MOST_PROGRESS_LINES:
            self._lines.append(_shown(str(text)))
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(self._send)

    def close(self) -> None:
        self._send()
        self._is_closed = True

    def _send(self) -> None:
        while not self._is_closed and self._sent < len(self._lines):
            self._sent += 1
            self._emit(ToolProgressEvent(self._call_id, self._lines[self._sent - 1]))


def agreed_call(request: InputRequest) -> ToolCall:
    return ToolCall(request.call_id, request.name, request.arguments)


def _kind_for(tool: Tool) -> InputKind | None:
    return "client" if tool.run is None else _ASKED_FOR[tool.risk]


def _checked(call: ToolCall, tool: Tool) -> dict[str, Any]:
    arguments = arguments_of(call)
    check_arguments(arguments, tool.spec.parameters if tool.run else outline(tool.spec.parameters))
    return arguments


def _covers(request: InputRequest, call: ToolCall, tool: Tool) -> bool:
    """A tool's risk may have changed since the request was made."""
    needed = _kind_for(tool)
    is_enough = request.kind == (needed or "confirmation") or (request.kind == "approval" and needed != "client")
    return is_enough and identity(agreed_call(request)) == identity(call)


def _refusal(settlement: Settlement) -> str:
    name, reason = settlement.request.name, "" if settlement.value is None else _as_text(settlement.value)
    if settlement.state != "declined":
        return f"Nobody answered in time, so {name} did not run."
    if settlement.request.kind == "client":
        return f"Error: {reason or f'{name} failed.'}"
    return f"The request was declined, so {name} did not run." + (f" The reason given: {reason}" if reason else "")


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def capped(text: str) -> str:
    if (excess := len(text) - MAX_RESULT_LENGTH) > 0:
        text = f"{text[:MAX_RESULT_LENGTH]}\n({excess:,} more characters are left out.)"
    return storable(text)


def _shown(text: str) -> str:
    return storable(text[:_SHOWN_LENGTH])
