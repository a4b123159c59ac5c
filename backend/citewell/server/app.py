"""The ASGI application."""

from importlib.metadata import version

from litestar import Litestar, Router
from litestar.datastructures import MutableScopeHeaders, State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme
from litestar.types import Message, Scope

from citewell.api.access import OPEN, check_access
from citewell.api.backend import Backend
from citewell.api.problems import as_problem
from citewell.api.routes import api_router
from citewell.server.web_app import web_router

_MAX_BODY_BYTES = 2 * 2**20
_SECURITY_HEADERS = {
    # Naive UI writes its styles into the page.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}


def create_app(backend: Backend | None) -> Litestar:
    """Without a backend, the app can only describe itself."""
    return Litestar(
        [api_router(), web_router()],
        state=State({"backend": backend}),
        guards=[check_access],
        exception_handlers={Exception: as_problem},
        before_send=[_add_security_headers],
        request_max_body_size=_MAX_BODY_BYTES,
        logging_config=None,
        openapi_config=OpenAPIConfig(
            title="Citewell",
            version=version("citewell"),
            use_handler_docstrings=True,
            components=Components(security_schemes={"bearer": SecurityScheme(type="http", scheme="bearer")}),
            security=[{"bearer": []}, {}],
            openapi_router=Router("/api/schema", route_handlers=[], opt=OPEN, include_in_schema=False),
            render_plugins=[JsonRenderPlugin()],
        ),
    )


async def _add_security_headers(message: Message, _: Scope) -> None:
    if message["type"] == "http.response.start":
        headers = MutableScopeHeaders.from_message(message)
        for name, value in _SECURITY_HEADERS.items():
            headers.setdefault(name, value)
