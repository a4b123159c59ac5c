"""Gives each request an id, and has it counted, logged and traced, also when no route takes it."""

import re
from http import HTTPMethod
from typing import Any
from urllib.parse import parse_qs
from uuid import uuid4

from litestar.enums import ScopeType
from litestar.types import ASGIApp, Message, Receive, Scope, Send

from citewell.api.widget_access import WIDGET_PARAMETER
from citewell.core.observing import Observer, Origin, observed, originating
from citewell.monitoring.monitor import PROBE

_ID = re.compile(r"[A-Za-z0-9._:-]{1,128}")
_PROBES = {"/api/health", "/api/health/live", "/metrics"}
_PROTOCOLS = {"v1": "openai", "mcp": "mcp", "a2a": "a2a"}
_READ = {b"x-request-id", b"x-requested-with", b"traceparent", b"tracestate"}
_CLIENT_LEFT = 499
"""As nginx has it."""


def observing(observer: Observer, app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == ScopeType.HTTP:
            await _serve(observer, app, scope, receive, send)
        else:
            await app(scope, receive, send)

    return serve


async def _serve(observer: Observer, app: ASGIApp, scope: Any, receive: Receive, send: Send) -> None:
    headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"] if name in _READ}
    given = headers.get("x-request-id", "")
    request_id = given if _ID.fullmatch(given) else uuid4().hex
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
    status = None

    async def send_with_id(message: Message) -> None:
        nonlocal status
        if message["type"] == "http.response.start":
            status = message["status"]
            message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
        await send(message)

    origin = Origin(observer, request_id, _channel(scope, headers))
    with originating(origin), observed("request", PROBE if scope["path"] in _PROBES else method, headers) as activity:
        try:
            await app(scope, receive, send_with_id)
        except Exception:
            status = status or 500
            raise
        finally:
            # The template, because a path holds ids and whatever else a caller typed.
            route, status = scope.get("path_template") or "(none)", status or _CLIENT_LEFT
            activity.name, activity.outcome = f"{method} {route}", "failed" if status >= 500 else "ok"
            activity.facts |= {"method": method, "route": route, "status": status}
            if client := scope.get("client"):
                activity.facts["client"] = client[0]


def _channel(scope: Scope, headers: dict[str, str]) -> str:
    if protocol := _PROTOCOLS.get(scope["path"].lstrip("/").partition("/")[0]):
        return protocol
    query = scope["query_string"].decode("latin-1")
    if WIDGET_PARAMETER in query and WIDGET_PARAMETER in parse_qs(query):
        return "widget"
    return "portal" if headers.get("x-requested-with") == "citewell" else "api"
