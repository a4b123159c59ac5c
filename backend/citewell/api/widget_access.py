"""Requests that name a widget: who the visitor is, and which site may read the answer."""

import hashlib
import re
from typing import Any
from uuid import UUID

from litestar.connection import ASGIConnection
from litestar.datastructures import Headers, MutableScopeHeaders
from litestar.types import Message, Scope

from citewell.api.audit_details import as_id
from citewell.api.backend import Backend
from citewell.core.errors import ForbiddenError, InvalidInputError
from citewell.core.languages import best_language
from citewell.db.widget_tables import Widget
from citewell.runs.callers import VISITOR_MARK, Caller, Visitor
from citewell.runs.visitors import scope_in, widget_at
from citewell.widgets.origins import origin_of
from citewell.widgets.tokens import vouched_claims

# In the query, because a browser's preflight request carries the value of no header.
WIDGET_PARAMETER = "widget"
_VISITOR_KEY = re.compile(r"[A-Za-z0-9_-]{32,128}")
_PREFLIGHT_SECONDS = 600


async def admit_site(connection: ASGIConnection[Any, Any, Any, Any]) -> tuple[Widget, str]:
    """From here on the site may read the response, a refusal too."""
    headers = connection.headers
    # A browser leaves Origin out of a GET to the page's own origin.
    origin = headers.get("origin") or origin_of(headers.get("referer", ""))
    if origin is None:
        raise ForbiddenError("A widget's request needs the header `Origin`, which a browser sends by itself.")
    widget_id = as_id(connection.query_params[WIDGET_PARAMETER])
    if widget_id is None:
        raise InvalidInputError("That is not a widget's id. Copy it from the console, under Widgets.")
    backend: Backend = connection.app.state.backend
    async with backend.database.session() as session:
        widget = await widget_at(session, widget_id, origin)
    connection.state.widget_name = widget.name
    connection.state.widget_origin = origin
    return widget, origin


async def visiting_caller(connection: ASGIConnection[Any, Any, Any, Any], address: str) -> Caller:
    """Citewell's cookies and `Authorization` count for nothing here, so a page cannot borrow a user's sign-in."""
    widget, origin = await admit_site(connection)
    backend: Backend = connection.app.state.backend
    headers = connection.headers
    if token := headers.get("x-citewell-token"):
        claims = vouched_claims(token, backend.secrets.open(widget.sealed_secret), widget.id)
        visitor = Visitor(widget.id, origin, claims.sub, claims.name, claims.groups)
    else:
        visitor = Visitor(widget.id, origin)
    async with backend.database.session() as session:
        scope = await scope_in(session, widget, visitor)
    return Caller(
        scope,
        guest_key=_guest_key(widget.id, visitor.subject, headers.get("x-citewell-visitor", "")),
        language=best_language(headers.get("accept-language")),
        address=address,
        visitor=visitor,
    )


async def add_cors_headers(message: Message, scope: Scope) -> None:
    origin = scope.get("state", {}).get("widget_origin")
    if message["type"] != "http.response.start" or origin is None:
        return
    headers = MutableScopeHeaders.from_message(message)
    headers["Access-Control-Allow-Origin"] = origin
    headers["Access-Control-Expose-Headers"] = "Retry-After, X-Request-ID"
    headers.extend_header_value("Vary", "Origin")
    if scope.get("method") == "OPTIONS":
        headers["Access-Control-Allow-Methods"] = "GET, POST, PATCH, DELETE"
        headers["Access-Control-Allow-Headers"] = Headers.from_scope(scope).get("access-control-request-headers", "")
        headers["Access-Control-Max-Age"] = str(_PREFLIGHT_SECONDS)


def _guest_key(widget_id: UUID, subject: str | None, visitor_key: str) -> str:
    if subject is None and not _VISITOR_KEY.fullmatch(visitor_key):
        raise InvalidInputError("Send 32 to 128 random letters and digits as `X-Citewell-Visitor`, or a token.")
    who = f"anonymous {visitor_key}" if subject is None else f"vouched {subject}"
    return f"{VISITOR_MARK}{widget_id}:{hashlib.sha256(who.encode()).hexdigest()}"
