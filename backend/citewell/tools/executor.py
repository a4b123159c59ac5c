"""The one place where a tool runs. Whatever goes wrong comes back as text that a model can act on."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from citewell.core.errors import CitewellError, InvalidInputError, NotFoundError
from citewell.core.events import Emit, ToolCallEvent, ToolResultEvent
from citewell.core.text import storable
from citewell.models.chat import ToolCall
from citewell.tools.context import ToolContext
from citewell.tools.tool import Tool

CallTool = Callable[[ToolCall], Awaitable[str]]

MAX_RESULT_LENGTH = 40_000
_MAX_ARGUMENTS_LENGTH = 100_000
_SHOWN_LENGTH = 2000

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
        self, tools: Sequence[Tool], *, timeout: float, emit: Emit, wrap: Callable[[CallTool], CallTool], record: Record
    ) -> None:
        self.tools = {tool.spec.name: tool for tool in tools}
        self._timeout = timeout
        self._emit = emit
        self._record = record
        self._call = wrap(self._validate_and_run)

    async def run(self, call: ToolCall) -> ToolResult:
        call_id, name = _shown(call.id), _shown(call.name)
        self._emit(ToolCallEvent(call_id, name, _shown(call.arguments)))
        result, began = ToolResult("The tool was stopped before it finished.", ok=False), time.perf_counter()
        outcome = "stopped"
        try:
            result = await self._attempt(call)
            outcome = "ok" if result.ok else "failed"
        finally:
            duration_ms = round((time.perf_counter() - began) * 1000)
            self._emit(ToolResultEvent(call_id, name, result.ok, _shown(result.text), duration_ms))
            detail = {"arguments": _shown(call.arguments), "error": None if result.ok else _shown(result.text)}
            await self._record("toolCall", target=name, outcome=outcome, duration_ms=duration_ms, detail=detail)
        return result

    async def _attempt(self, call: ToolCall) -> ToolResult:
        try:
            async with asyncio.timeout(self._timeout):
                return ToolResult(_capped(await self._call(call)), ok=True)
        except TimeoutError:
            problem = f"The tool gave no result within {self._timeout:g} s."
        except CitewellError as error:
            problem = str(error)
        except Exception as error:
            # Its message may hold an address or a secret.
            logger.exception("The tool %r failed", call.name)
            problem = f"The tool failed with {type(error).__name__}."
        return ToolResult(_capped(f"Error: {problem}"), ok=False)

    async def _validate_and_run(self, call: ToolCall) -> str:
        if (tool := self.tools.get(call.name)) is None:
            raise NotFoundError(f"There is no tool named {call.name}. The tools are: {', '.join(self.tools)}.")
        arguments = arguments_of(call)
        if error := best_match(Draft202012Validator(tool.spec.parameters).iter_errors(arguments)):
            raise InvalidInputError(f"The arguments do not fit the schema at {error.json_path}: {error.message}")
        assert tool.run
        return await tool.run(arguments, ToolContext(call_id=call.id))


def arguments_of(call: ToolCall) -> dict[str, Any]:
    if len(call.arguments) > _MAX_ARGUMENTS_LENGTH:
        raise InvalidInputError(f"The arguments are longer than {_MAX_ARGUMENTS_LENGTH:,} characters. Shorten them.")
    try:
        arguments = json.loads(call.arguments.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise InvalidInputError("The arguments are not valid JSON. Give one JSON object.") from error
    if not isinstance(arguments, dict):
        raise InvalidInputError("The arguments must be one JSON object.")
    return arguments


def _capped(text: str) -> str:
    if (excess := len(text) - MAX_RESULT_LENGTH) > 0:
        text = f"{text[:MAX_RESULT_LENGTH]}\n({excess:,} more characters are left out.)"
    return storable(text)


def _shown(text: str) -> str:
    return storable(text[:_SHOWN_LENGTH])
