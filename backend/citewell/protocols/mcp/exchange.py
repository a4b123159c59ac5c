"""One request, served by an SDK server that exists for it alone and knows only its caller."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import version
from itertools import count
from typing import Any, cast
from uuid import uuid4

import msgspec
from litestar.datastructures import MutableScopeHeaders
from litestar.types import ASGIApp, Message, Receive, Scope, Send
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from citewell.api.access import AnyRequest
from citewell.api.overload import admit, as_rpc_refusal
from citewell.core.errors import BusyError
from citewell.core.text import storable
from citewell.db.outages import explain
from citewell.protocols.mcp.calls import Calls, Result, Watcher
from citewell.protocols.mcp.cancelling import Cancelling
from citewell.protocols.mcp.own_tools import OWN_TOOLS
from citewell.protocols.mcp.plans import PLAN_RESULT

_SESSION = "mcp-session-id"
_INSTRUCTIONS = (
    "Citewell answers from this organisation's documents and data. Pass on the sources that it names. "
    "When it finds no answer, say so, and do not guess one."
)

logger = logging.getLogger(__name__)


class _Envelope(msgspec.Struct):
    id: Any = None
    method: str = ""
    params: dict[str, Any] | None = None


class Exchange:
    def __init__(self, request: AnyRequest, body: bytes) -> None:
        self._request = request
        self._body = body
        self._envelope = _envelope(body)
        self._calls = Calls(request)
        self._cancelling = Cancelling(
            request.app.state.backend,
            bearer=request.headers["authorization"],
            session=request.headers.get(_SESSION, ""),
        )

    async def admitted(self) -> ASGIApp:
        """Decided before the SDK answers 200, which it does before it calls a tool."""
        request, envelope = self._request, self._envelope
        if envelope.method == "tools/call":
            searches = str((envelope.params or {}).get("name")) in OWN_TOOLS
            try:
                await admit(request.app.state.backend, request.state.caller, searches=searches)
            except BusyError as error:
                return as_rpc_refusal(request, envelope.id, error)
        return self._serve

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        envelope = self._envelope
        if envelope.method == "notifications/cancelled":
            await self._cancelling.cancel((envelope.params or {}).get("requestId"), self._calls.stop)
        unread = [{"type": "http.request", "body": self._body}]

        async def receive_again() -> Any:
            return unread.pop() if unread else await receive()

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableScopeHeaders.from_message(message)
                headers["cache-control"] = "no-store, no-transform"
                if envelope.method == "initialize":
                    # Nothing is kept under it. It tells apart the request ids of two clients that share a key.
                    headers[_SESSION] = uuid4().hex
            await send(message)

        server: Server[Any] = Server(
            "citewell",
            version=_version(),
            title="Citewell",
            instructions=_INSTRUCTIONS,
            get_tool_input_schema=lambda _: None,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        # Host and Origin go unchecked: a page that rebinds its name to this server still has no bearer.
        manager = StreamableHTTPSessionManager(server, stateless=True)
        async with manager.run():
            await manager.handle_request(cast(Any, scope), receive_again, cast(Any, send_with_headers))

    async def _list_tools(self, _: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        try:
            specs = await self._calls.specs()
        except Exception as error:
            raise MCPError(types.INTERNAL_ERROR, _problem(error)) from error
        reads = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
        tools = [
            types.Tool(
                name=spec.name,
                description=spec.description,
                input_schema={**spec.parameters, "type": "object"},
                # `ask` may run any tool of low risk.
                annotations=reads if spec.name in {*OWN_TOOLS, PLAN_RESULT.name} - {"ask"} else None,
            )
            for spec in specs
        ]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        async with _reporting(context) as progress:
            watcher = Watcher(progress, partial(self._cancelling.remember, context.request_id))
            try:
                result = await self._calls.call(params.name, params.arguments or {}, watcher)
            except Exception as error:
                result = Result([_problem(error)], is_error=True)
        return types.CallToolResult(
            content=[types.TextContent(text=text) for text in result.texts if text],
            structured_content=msgspec.to_builtins(result.structured),
            is_error=result.is_error,
        )


@asynccontextmanager
async def _reporting(context: ServerRequestContext[Any]) -> AsyncIterator[Callable[[str], None]]:
    lines: asyncio.Queue[str | None] = asyncio.Queue()

    async def report() -> None:
        steps = count(1)
        while (line := await lines.get()) is not None:
            await context.session.report_progress(next(steps), message=line)

    task = asyncio.create_task(report())
    try:
        yield lines.put_nowait
        lines.put_nowait(None)
        await task
    finally:
        task.cancel()


def _problem(error: Exception) -> str:
    if known := explain(error):
        return storable(str(known))
    logger.error("An MCP request failed", exc_info=error)
    return "Something went wrong. Try again; the server's log has the cause."


def _envelope(body: bytes) -> _Envelope:
    try:
        return msgspec.json.decode(body, type=_Envelope)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return _Envelope()  # The SDK says what is wrong with it.


@cache
def _version() -> str:
    return version("citewell")
