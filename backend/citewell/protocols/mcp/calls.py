"""What one caller may list and call over MCP."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from uuid import UUID, uuid4

import anyio
import msgspec

from citewell.api import search
from citewell.api.access import AnyRequest
from citewell.api.backend import Backend
from citewell.api.channels import channel_of
from citewell.api.limits import limit_questions
from citewell.assistant.data.desk import Where
from citewell.core.answers import Answer
from citewell.core.errors import InvalidInputError, NotFoundError
from citewell.core.events import Event, StageEvent, ToolCallEvent, ToolProgressEvent
from citewell.core.shapes import Shape
from citewell.models.chat import ToolCall, ToolSpec
from citewell.plans.reports import report_of
from citewell.protocols.answer_text import answer_text
from citewell.protocols.mcp.own_tools import OWN_TOOLS, Ask, OwnCall, QueryData, Search, hits_text, own_specs
from citewell.protocols.mcp.plans import PLAN_RESULT, Collector, PlanResultCall, report_texts
from citewell.runs.callers import Caller
from citewell.tools.errands import Report
from citewell.tools.names import free_name
from citewell.tools.tool import Tool

_Call = TypeVar("_Call")


@dataclass(frozen=True)
class Result:
    texts: list[str]
    structured: Shape | None = None
    is_error: bool = False


@dataclass(frozen=True)
class Watcher:
    progress: Callable[[str], None]
    run_began: Callable[[UUID], Awaitable[None]]

    def emit(self, event: Event) -> None:
        if isinstance(event, StageEvent) and event.status == "started":
            self.progress(event.stage)
        elif isinstance(event, ToolCallEvent):
            self.progress(event.name)
        elif isinstance(event, ToolProgressEvent):
            self.progress(event.text)


class Calls:
    def __init__(self, request: AnyRequest) -> None:
        self._request = request
        self._backend: Backend = request.app.state.backend
        self._caller: Caller = request.state.caller

    async def specs(self) -> list[ToolSpec]:
        tools = await self._exposed()
        exposed = [replace(tool.spec, name=name) for name, tool in tools.items()]
        for_plans = [PLAN_RESULT] if any(tool.delegates for tool in tools.values()) else []
        return [*own_specs(await self._backend.data_sources.available(self._caller)), *exposed, *for_plans]

    async def stop(self, run_id: UUID) -> None:
        """A run that one of this caller's calls began: a plan's, or a question's."""
        try:
            await self._backend.plan_runs.cancel(self._caller, run_id)
        except NotFoundError:
            await self._backend.runs.stop(run_id)

    async def call(self, name: str, arguments: dict[str, Any], watcher: Watcher) -> Result:
        await limit_questions(self._request, self._request.route_handler)
        if name == PLAN_RESULT.name:
            return await self._plan_result(_parsed(arguments, PlanResultCall))
        if name not in OWN_TOOLS:
            return await self._run_exposed(name, arguments, watcher)
        call: OwnCall = _parsed(arguments, OWN_TOOLS[name])
        match call:
            case Search():
                form = search.Search(call.query, call.collections or None, call.limit)
                found = await search.search_result(self._backend, self._caller.scope, form)
                return Result([hits_text(found.hits)], found)
            case Ask():
                return await self._ask(call, Where(call.collections or None), watcher)
            case QueryData():
                return await self._ask(call, Where(None, call.data_source.strip() or None, "data"), watcher)

    async def _ask(self, call: Ask | QueryData, where: Where, watcher: Watcher) -> Result:
        conversation_id, channel = _conversation(call.conversation_id), channel_of(self._request, listed=False)
        # A turn that is kept but never started would hold up its conversation.
        with anyio.CancelScope(shield=True):
            run = await self._backend.assistant.ask(
                self._caller, call.question, where, conversation_id=conversation_id, channel=channel
            )
        try:
            await watcher.run_began(run.id)
            async for batch in run.batches():
                for _, event in batch:
                    watcher.emit(event)
        except asyncio.CancelledError:
            with anyio.CancelScope(shield=True):
                await self._backend.runs.stop(run.id)
            raise
        answer = (await run.result()).as_answer()
        return Result(self._texts(answer), answer, is_error=answer.outcome in {"failed", "stopped"})

    def _texts(self, answer: Answer) -> list[str]:
        """Many clients give their model nothing but these."""
        return [
            answer_text(answer, self._caller.language),
            *([f"SQL: {answer.table.sql}"] if answer.table else []),
            f"conversationId: {answer.conversation_id}",
        ]

    async def _run_exposed(self, name: str, arguments: dict[str, Any], watcher: Watcher) -> Result:
        if (tool := (await self._exposed()).get(name)) is None:
            raise NotFoundError(f"You have no tool named “{name[:100]}”. List the tools again.")
        collector = Collector(watcher.run_began)
        executor = await self._backend.executors.for_caller(
            self._caller, [tool], channel=channel_of(self._request), emit=watcher.emit, principal=collector
        )
        call = ToolCall(f"mcp_{uuid4().hex}", tool.spec.name, msgspec.json.encode(arguments).decode())
        # A task of its own is cancelled just once, which leaves the executor free to write its audit entry.
        running = asyncio.create_task(executor.run(call))
        try:
            result = await asyncio.shield(running)
        except asyncio.CancelledError:
            running.cancel()
            with anyio.CancelScope(shield=True):
                await asyncio.wait([running])
            raise
        return self._reported(collector.report) if collector.report else Result([result.text], is_error=not result.ok)

    async def _plan_result(self, call: PlanResultCall) -> Result:
        record = await self._backend.plan_runs.settled(self._caller, call.run_id, call.wait_seconds)
        return self._reported(report_of(record, channel_of(self._request).site, self._caller.language))

    def _reported(self, report: Report) -> Result:
        return Result(report_texts(report, self._caller.language), report, is_error=report.has_failed)

    async def _exposed(self) -> dict[str, Tool]:
        tools = {tool.spec.name: tool for tool in await self._backend.toolbox.exposed(self._caller)}
        own = {*OWN_TOOLS, PLAN_RESULT.name}
        return {free_name("", name, {*own, *tools}) if name in own else name: tool for name, tool in tools.items()}


def _parsed(arguments: dict[str, Any], shape: type[_Call]) -> _Call:
    try:
        # Models write null for what they mean to leave out.
        return msgspec.convert({key: value for key, value in arguments.items() if value is not None}, shape)
    except msgspec.ValidationError as error:
        raise InvalidInputError(f"The arguments do not fit the tool's schema: {str(error)[:500]}.") from error


def _conversation(given: str) -> UUID | None:
    try:
        return UUID(given.strip()) if given.strip() else None
    except ValueError:
        raise InvalidInputError("That is no conversationId. Give one from an earlier result, or none.") from None
