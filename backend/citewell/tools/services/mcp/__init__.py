"""An MCP server over Streamable HTTP, as a kind of service. Each listing or call has a session of its own."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from citewell.core.errors import CitewellError, UnavailableError
from citewell.tools.outbound import httpx2_client, without_secrets
from citewell.tools.services.mcp.listing import discovery_of
from citewell.tools.services.mcp.sdk import load_sdk
from citewell.tools.services.service import Discovery, Endpoint, Operation

if TYPE_CHECKING:
    from httpx2 import Response
    from mcp.client import Transport

_LISTING_SECONDS = 30
_CREDENTIALS = "Check the service's headers, such as Authorization."
_ADDRESS = "Check the address: it must be a Streamable HTTP endpoint, and most end in /mcp."
_ADVICE = {401: _CREDENTIALS, 403: _CREDENTIALS, 404: _ADDRESS, 405: _ADDRESS}


async def discover(endpoint: Endpoint) -> Discovery:
    await load_sdk()
    from citewell.tools.services.mcp.session import list_tools

    try:
        async with asyncio.timeout(_LISTING_SECONDS), _transport(endpoint) as transport:
            listed = await list_tools(transport)
    except TimeoutError:
        raise UnavailableError(f"The MCP server did not list its tools within {_LISTING_SECONDS} s.") from None
    return await asyncio.to_thread(discovery_of, listed)


async def call(endpoint: Endpoint, operation: Operation, arguments: dict[str, Any]) -> str:
    await load_sdk()
    from citewell.tools.services.mcp.session import call_tool

    def progress(text: str) -> None:
        endpoint.progress(without_secrets(text, endpoint))

    async with _transport(endpoint) as transport:
        return without_secrets(await call_tool(transport, operation.binding["name"], arguments, progress), endpoint)


@asynccontextmanager
async def _transport(endpoint: Endpoint) -> AsyncIterator["Transport"]:
    from mcp.client.streamable_http import streamable_http_client

    status = 200

    async def note_status(response: "Response") -> None:
        # The SDK's errors leave it out.
        nonlocal status
        if response.request.method == "POST":
            status = response.status_code

    async with httpx2_client(endpoint) as client:
        client.event_hooks["response"].append(note_status)
        try:
            yield streamable_http_client(endpoint.url.strip(), http_client=client)
        except CitewellError as error:
            advice = f" (HTTP {status}). {_ADVICE.get(status, '')}".rstrip() if status >= 400 else ""
            error.args = (without_secrets(f"{error}{advice}", endpoint),)
            raise
