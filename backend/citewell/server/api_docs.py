"""The OpenAPI document and a page that lists it, in development only."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment
from litestar import Response, Router, get
from litestar.exceptions import NotFoundException
from litestar.handlers import BaseRouteHandler

from citewell.api.access import OPEN, AnyRequest, Connection
from citewell.api.addresses import public_path
from citewell.server.headers import NONCE_PLACEHOLDER, page

_TEMPLATE = Path(__file__).with_name("api_docs.html")


def schema_router() -> Router:
    """Litestar adds the document to it."""
    return Router("/api/schema", route_handlers=[], opt=OPEN, guards=[_in_development], include_in_schema=False)


async def _in_development(connection: Connection, _: BaseRouteHandler) -> None:
    if not connection.app.state.in_development:
        raise NotFoundException


@get("/api/docs", opt=OPEN, guards=[_in_development], include_in_schema=False, sync_to_thread=True)
def api_docs(request: AnyRequest) -> Response[str]:
    document = request.app.openapi_schema.to_schema()
    topics: dict[str, list[tuple[str, str, dict[str, Any]]]] = {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            topics.setdefault(operation.get("tags", ["Other"])[0], []).append((method, path, operation))
    template = Environment(autoescape=True).from_string(_TEMPLATE.read_text(encoding="utf-8"))
    base = public_path(request, "")
    return page(
        template.render(document=document, topics=topics, base=base, nonce=NONCE_PLACEHOLDER, literal=json.dumps)
    )
