"""The ASGI application."""

from importlib.metadata import version

from litestar import Litestar
from litestar.datastructures import State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import Components, SecurityScheme, Server

from citewell.api.access import check_access
from citewell.api.backend import Backend
from citewell.api.metrics import metrics_router
from citewell.api.problems import as_problem
from citewell.api.routes import api_router
from citewell.api.widget_access import add_cors_headers
from citewell.protocols.a2a.routes import a2a_router
from citewell.protocols.mcp.routes import mcp_router
from citewell.protocols.openai.routes import openai_router
from citewell.server.api_docs import api_docs, schema_router
from citewell.server.documented_access import DocumentedAccess
from citewell.server.embeds import embeds_router
from citewell.server.headers import add_security_headers
from citewell.server.web_app import web_router

_MAX_BODY_BYTES = 2 * 2**20


def create_app(backend: Backend | None) -> Litestar:
    """Without a backend, the app can only describe itself."""
    protocols = mcp_router(), openai_router(), a2a_router()
    return Litestar(
        [api_router(), api_docs, embeds_router(), *protocols, metrics_router(), web_router()],
        state=State({"backend": backend}),
        guards=[check_access],
        plugins=[DocumentedAccess()],
        exception_handlers={Exception: as_problem},
        before_send=[add_security_headers, add_cors_headers],
        request_max_body_size=_MAX_BODY_BYTES,
        logging_config=None,
        openapi_config=OpenAPIConfig(
            title="Citewell",
            version=version("citewell"),
            servers=[Server(url=(backend.config.base_path if backend else "") or "/")],
            use_handler_docstrings=True,
            components=Components(security_schemes={"bearer": SecurityScheme(type="http", scheme="bearer")}),
            security=[{"bearer": []}, {}],
            openapi_router=schema_router(),
            render_plugins=[JsonRenderPlugin()],
        ),
    )
