"""Where a route is for the outside world. Routes themselves are declared, and see requests, without the base path."""

from typing import Any

from litestar.connection import ASGIConnection


def public_path(connection: ASGIConnection[Any, Any, Any, Any], path: str) -> str:
    return f"{connection.app.state.backend.config.base_path}{path}"


def public_url(connection: ASGIConnection[Any, Any, Any, Any], path: str) -> str:
    return f"{connection.scope['scheme']}://{connection.url.netloc}{public_path(connection, path)}"
