"""The files that other sites load: the widget with its texts, and the client with its types."""

import asyncio
from typing import get_args

from litestar import Response, Router, get
from litestar.config.compression import CompressionConfig
from litestar.middleware import DefineMiddleware
from litestar.middleware.compression import CompressionMiddleware

from citewell.api.access import OPEN, AnyRequest
from citewell.core.errors import SetupError
from citewell.core.languages import Language
from citewell.server.web_app import FOLDER

_PATHS = ["/widget.js", "/client.js", "/client.d.ts", *(f"/widget/{each}.json" for each in get_args(Language))]
_MEDIA_TYPES = {".js": "text/javascript", ".json": "application/json", ".ts": "text/plain"}
_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Cache-Control": "public, max-age=600",
    "Cross-Origin-Resource-Policy": "cross-origin",
}


def embeds_router() -> Router:
    gzip = DefineMiddleware(CompressionMiddleware, config=CompressionConfig("gzip"))
    return Router("/", route_handlers=[_file], opt=OPEN, middleware=[gzip], include_in_schema=False)


@get(_PATHS)
async def _file(request: AnyRequest) -> Response[bytes]:
    file = FOLDER / request.scope["path"].strip("/")
    if not file.is_file():
        raise SetupError("The widget has not been built. Run scripts/setup.")
    return Response(await asyncio.to_thread(file.read_bytes), media_type=_MEDIA_TYPES[file.suffix], headers=_HEADERS)
