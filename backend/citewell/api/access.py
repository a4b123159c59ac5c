"""Who is calling, and whether they may. A route that declares no rule is closed."""

import re
from typing import Any

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie
from litestar.handlers import BaseRouteHandler

from citewell.accounts.users import Account
from citewell.api.backend import Backend
from citewell.core.errors import ForbiddenError, NotSignedInError
from citewell.knowledge.access import AccessScope
from citewell.runs.callers import Caller

AnyRequest = Request[Any, Any, Any]
Connection = ASGIConnection[Any, Any, Any, Any]

OPEN = {"access": "open"}
"""Nobody is identified, so the route works without Redis."""
GUESTS = {"access": "guests"}
SIGNED_IN = {"access": "signed-in"}
ADMINS = {"access": "admins"}

SESSION_COOKIE = "citewell_session"
GUEST_COOKIE = "citewell_guest"
_GUEST_KEY = re.compile(r"[A-Za-z0-9_-]{32}")


async def check_access(connection: Connection, handler: BaseRouteHandler) -> None:
    rule = {"access": handler.opt["access"]}
    if rule == OPEN:
        return
    account = await _account(connection)
    if account is None and rule != GUESTS:
        raise NotSignedInError("Sign in first, and send the token as `Authorization: Bearer`.")
    is_admin = account is not None and account.role == "admin"
    if rule == ADMINS and not is_admin:
        raise ForbiddenError("Only an admin may do this.")
    guest_key = connection.cookies.get(GUEST_COOKIE, "")
    connection.state.caller = Caller(
        AccessScope(sees_private=is_admin), account, guest_key if _GUEST_KEY.fullmatch(guest_key) else None
    )


def session_token(connection: Connection) -> str | None:
    if bearer := _bearer(connection):
        return bearer
    # Another site can make a browser send its cookies, but not this header.
    is_safe = connection.scope.get("method") in {"GET", "HEAD"} or "x-requested-with" in connection.headers
    return connection.cookies.get(SESSION_COOKIE) if is_safe else None


def client_address(request: AnyRequest) -> str:
    return request.client.host if request.client else "local"


def cookie(request: AnyRequest, name: str, value: str, *, seconds: int) -> Cookie:
    secure = request.scope["scheme"] == "https"
    return Cookie(key=name, value=value, max_age=seconds, httponly=True, samesite="lax", secure=secure)


async def _account(connection: Connection) -> Account | None:
    backend: Backend = connection.app.state.backend
    token = session_token(connection)
    account = await backend.sessions.account_of(token) if token else None
    # A browser with a stale cookie goes on as a guest; a program must hear that its token is no good.
    if account is None and _bearer(connection):
        raise NotSignedInError("That token is wrong or has expired. Sign in again.")
    return account


def _bearer(connection: Connection) -> str | None:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None
