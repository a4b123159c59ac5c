"""The endpoint. Citewell's own guard and body limit come first, and the SDK gets what has passed them."""

from litestar import Router, post
from litestar.types import ASGIApp

from citewell.api.access import BEARERS, AnyRequest
from citewell.tools.services.mcp.sdk import load_sdk


def mcp_router() -> Router:
    return Router("/mcp", route_handlers=[_exchange], opt=BEARERS, tags=["MCP"])


@post(status_code=200, operation_id="mcp")
async def _exchange(request: AnyRequest) -> ASGIApp:
    """One JSON-RPC message of the Model Context Protocol, over Streamable HTTP."""
    body = await request.body()
    await load_sdk()
    from citewell.protocols.mcp.exchange import Exchange

    return await Exchange(request, body).admitted()
