"""One listing or one call, over any transport. Importing this loads the SDK."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from mcp import Client, MCPError, types
from mcp.client import Transport
from mcp.shared.exceptions import ConnectionClosedError
from pydantic import ValidationError

from citewell.core.errors import CitewellError, TooLargeError, UnavailableError

_MAX_TOOLS = 1000
_MAX_PAGES = 200
_SHOWN_LENGTH = 500


class ToolFailedError(CitewellError):
    """The server was reached, and its tool reported an error."""


async def list_tools(transport: Transport) -> list[Any]:
    """As the server sent them."""
    listed: list[Any] = []

    async def take_tools(message: Any, call_next: Any) -> Any:
        # The SDK would refuse a whole page for one broken tool.
        result = await call_next(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        listed.extend(result["tools"])
        return {**result, "tools": []}

    with _explained():
        async with _client(transport, middleware=[take_tools]) as client:
            cursor = None
            for _ in range(_MAX_PAGES):
                cursor = (await client.list_tools(cursor=cursor)).next_cursor
                if len(listed) > _MAX_TOOLS:
                    break
                if not cursor:
                    return listed
    raise TooLargeError(f"The MCP server's list goes past {_MAX_TOOLS:,} tools or {_MAX_PAGES} pages. Offer fewer.")


async def call_tool(transport: Transport, name: str, arguments: dict[str, Any], show: Callable[[str], None]) -> str:
    async def report(progress: float, total: float | None, message: str | None) -> None:
        show(message or (f"{progress:g} / {total:g}" if total else f"{progress:g}"))

    with _explained():
        async with _client(transport) as client:
            result = await client.call_tool(name, arguments, progress_callback=report)
    if result.is_error:
        raise ToolFailedError(text_of(result) or "The tool failed, and gave no reason.")
    return text_of(result) or "The tool finished, and gave no result."


def text_of(result: types.CallToolResult) -> str:
    texts = [_block_text(block) for block in result.content]
    # A server should repeat it as text, but some give only a summary there.
    if result.structured_content is not None and not _is_repeated(result.structured_content, texts):
        texts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return "\n\n".join(filter(None, texts))


def _block_text(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ResourceLink):
        return f"Link to {block.name}: {block.uri}\n{block.description or ''}".strip()
    if not isinstance(block, types.EmbeddedResource):
        return f"(The tool also gave {block.mime_type} data, which is left out.)"
    if isinstance(block.resource, types.TextResourceContents):
        return f"{block.resource.uri}:\n{block.resource.text}"
    return f"(The tool also gave the file {block.resource.uri}, which is left out.)"


def _is_repeated(structured: Any, texts: list[str]) -> bool:
    values = [_as_json(text) for text in texts]
    forms = [*texts, *values, texts, values]
    # SDKs wrap whatever is not an object under a single key.
    is_wrapped = isinstance(structured, dict) and len(structured) == 1
    return structured in forms or (is_wrapped and next(iter(structured.values())) in forms)


def _as_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _client(transport: Transport, middleware: list[Any] | None = None) -> Client:
    me = types.Implementation(name="citewell", version=version("citewell"))
    # Checking a result would cost a listing for each call, and only a model reads it.
    return Client(transport, client_info=me, cache=None, validate_tool_results=False, middleware=middleware)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        for each in (cause, cause.__cause__):
            if isinstance(each, CitewellError):
                raise each from None
        if (problem := _problem(cause)) is None:
            raise
        raise UnavailableError(problem) from None


def _problem(error: BaseException) -> str | None:
    """Without addresses or commands, which may hold secrets."""
    if isinstance(error, ConnectionClosedError):
        return "The MCP server ended before it answered. Its own log has the cause."
    if isinstance(error, ValidationError) or (isinstance(error, MCPError) and error.code == types.PARSE_ERROR):
        return "The server's answer does not follow MCP. Check that it is an MCP server."
    if isinstance(error, MCPError):
        return f"The MCP server answered with an error: {error.error.message[:_SHOWN_LENGTH]}"
    if isinstance(error, OSError):
        return f"The MCP server could not be started: {error.strerror}. Check its command and folder."
    return None
