"""The MCP SDK's own client and server. Run as a program, this is that server on stdio."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager

import httpx2
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError


@asynccontextmanager
async def mcp_client(client, *, path="/mcp", headers=None, **options):
    """With the bearer of one of the tests' HTTP clients."""
    headers = {"Authorization": client.headers["Authorization"], **(headers or {})}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False, verify=False) as http,
        Client(streamable_http_client(str(client.base_url).rstrip("/") + path, http_client=http), **options) as session,
    ):
        yield session


def text_of(result):
    return "\n".join(block.text for block in result.content)


def stockroom():
    server = MCPServer("stockroom")

    @server.tool(name="stock.count", annotations=types.ToolAnnotations(read_only_hint=True))
    async def count(item: str, ctx: Context) -> dict[str, int]:
        """How many of an item are in stock."""
        await ctx.report_progress(1, 2, "Counting")
        if item != "lamp":
            raise ToolError(f"No item is called {item}.")
        return {"lamp": 4172}

    @server.tool(annotations=types.ToolAnnotations(destructive_hint=True))
    async def scrap(item: str) -> str:
        return f"Scrapped every {item}."

    @server.tool()
    async def label() -> types.CallToolResult:
        sheet = types.TextResourceContents(uri="stock://lamp", text="Shelf 9")
        return types.CallToolResult(
            content=[
                types.TextContent(text="One label"),
                types.ImageContent(data="aGVsbG8=", mime_type="image/png"),
                types.EmbeddedResource(resource=sheet),
                types.ResourceLink(name="Manual", uri="stock://manual"),
            ],
            structured_content={"width": 30, "height": 20},
        )

    @server.tool()
    async def authorization(ctx: Context) -> str:
        return f"You sent {ctx.request_context.request.headers['authorization']}"

    @server.tool()
    async def environment() -> list[str]:
        return sorted(os.environ)

    @server.tool()
    async def wait(ctx: Context) -> str:
        await ctx.report_progress(0, message=str(os.getpid()))
        await asyncio.Event().wait()

    return server


STDIO_COMMAND = [sys.executable, "-P", __file__]


@asynccontextmanager
async def stockroom_over_http():
    from tests.support.loopback import on_loopback

    server = stockroom()
    app = server.streamable_http_app()
    async with server.session_manager.run(), on_loopback(app) as url:
        yield f"{url}/mcp"


if __name__ == "__main__":
    stockroom().run()
