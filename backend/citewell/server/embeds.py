"""The scripts that other sites load: the widget, and the client with its types."""

import asyncio
from pathlib import PurePosixPath

from litestar import Response, Router, get
from litestar.config.compression import CompressionConfig
from litestar.middleware import DefineMiddleware
from litestar.middleware.compression import CompressionMiddleware

from citewell.api.access import OPEN, AnyRequest
from citewell.core.errors import SetupError
from citewell.server.web_app import FOLDER

_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "public, max-age=600",
    "Cross-Origin-Resource-Policy": "cross-origin",
}


def embeds_router() -> Router:
    gzip = DefineMiddleware(CompressionMiddleware, config=CompressionConfig("gzip"))
    return Router("/", route_handlers=[_script], opt=OPEN, middleware=[gzip], include_in_schema=False)


@get(["/widget.js", "/client.js", "/client.d.ts"])
async def _script(request: AnyRequest) -> Response[bytes]:
    file = FOLDER / PurePosixPath(request.scope["path"]).name
    if not file.is_file():
        raise SetupError("The widget has not been built. Run scripts/setup.")
    media_type = "text/javascript" if file.suffix == ".js" else "text/plain"
    return Response(await asyncio.to_thread(file.read_bytes), media_type=media_type, headers=_HEADERS)
