"""Who is calling, and whether they may. A route that declares no rule is closed."""

import hmac
import re
from dataclasses import dataclass
from typing import Any, get_args

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie
from litestar.handlers import BaseRouteHandler

from citewell.accounts.keys import KEY_MARK
from citewell.accounts.users import Account
from citewell.api.addresses import public_path
from citewell.api.backend import Backend
from citewell.api.widget_access import WIDGET_PARAMETER, admit_site, visiting_caller
from citewell.core.errors import ForbiddenError, NotSignedInError
from citewell.core.languages import best_language
from citewell.db.account_tables import ApiKey, KeyScope, Role
from citewell.runs.callers import Caller, scope_of

AnyRequest = Request[Any, Any, Any]
Connection = ASGIConnection[Any, Any, Any, Any]

OPEN = {"access": "open"}
"""Nobody is identified, so the route works without Redis."""
ANYONE = {"access": "anyone"}
"""Guests pass even while guest access is off, so the handler must then give nothing away."""
GUESTS = {"access": "guests"}
"""Also the only routes that a widget reaches."""
SIGNED_IN = {"access": "signed-in"}
BEARERS = {"access": "bearers"}
"""For programs: a sign-in token or an API key as the bearer. A cookie does not count."""
SESSIONS = {"access": "sessions"}
"""Signed in, and not by an API key."""
EDITORS = {"access": "editors"}
"""Admins too. The handler keeps an editor to their own collections."""
ADMINS = {"access": "admins"}
SCRAPERS = {**ADMINS, "takes_metrics_token": True}
"""Or whoever bears CITEWELL_METRICS_TOKEN, which is checked without any service."""
ADMIN_SESSIONS = {"access": "admin-sessions"}
"""For whatever would let an API key sign in as an admin."""


@dataclass(frozen=True)
class Rule:
    key_scope: KeyScope | None
    """What an API key needs. Where there is none, no key will do."""
    roles: tuple[Role, ...] = get_args(Role)
    admits_guests: bool = False


RULES = {
    ANYONE["access"]: Rule("ask", admits_guests=True),
    GUESTS["access"]: Rule("ask", admits_guests=True),
    SIGNED_IN["access"]: Rule("ask"),
    BEARERS["access"]: Rule("ask"),
    SESSIONS["access"]: Rule(None),
    EDITORS["access"]: Rule("documents", ("admin", "editor")),
    ADMINS["access"]: Rule("admin", ("admin",)),
    ADMIN_SESSIONS["access"]: Rule(None, ("admin",)),
}

SESSION_COOKIE = "citewell_session"
GUEST_COOKIE = "citewell_guest"
_GUEST_KEY = re.compile(r"[A-Za-z0-9_-]{32}")


async def check_access(connection: Connection, handler: BaseRouteHandler) -> None:
    """A guard, so a refusal comes before any body is read."""
    names_widget = WIDGET_PARAMETER in connection.query_params
    is_options = connection.scope.get("method") == "OPTIONS"
    if is_options and names_widget:
        await admit_site(connection)
        return  # A browser's preflight, which carries no token.
    if is_options and "access" not in handler.opt:
        return  # Litestar's own handler, which only lists a path's methods.
    access = handler.opt["access"]
    if names_widget:
        if access != GUESTS["access"]:
            raise ForbiddenError("A widget may ask, and read its answers' sources, but may not do this.")
        connection.state.caller = await visiting_caller(connection, client_address(connection))
        return
    if access == OPEN["access"] or (handler.opt.get("takes_metrics_token") and _bears_metrics_token(connection)):
        return
    if access == BEARERS["access"] and not _bearer(connection):
        raise NotSignedInError("Send an API key or a sign-in token as `Authorization: Bearer`.")
    rule = RULES[access]
    backend: Backend = connection.app.state.backend
    account, key = await _identify(backend, connection)
    # Before any refusal, so that the audit log can say who was refused.
    connection.state.caller = _caller(connection, account, key)
    if account is None:
        if not rule.admits_guests:
            raise NotSignedInError("Sign in first, and send the token as `Authorization: Bearer`.")
        if access == GUESTS["access"] and not (await backend.settings.read()).guest_access:
            raise NotSignedInError("This site is closed to guests. Sign in first.")
    elif account.role not in rule.roles:
        raise ForbiddenError(f"Only an {' or an '.join(rule.roles)} may do this.")
    elif key and rule.key_scope is None:
        raise ForbiddenError("An API key may not do this. Sign in with a password or single sign-on.")
    elif key and not {rule.key_scope, "admin"} & set(key.scopes):
        raise ForbiddenError(f"This API key lacks the scope “{rule.key_scope}”. Make one that has it.")


async def refuse_other_sites(connection: Connection, _: BaseRouteHandler) -> None:
    """For writes that need no cookie: a form on another site could otherwise sign a visitor in as its author."""
    origin = connection.headers.get("origin")
    is_foreign = origin is not None and origin.partition("://")[2] != connection.headers.get("host")
    if is_foreign and "x-requested-with" not in connection.headers:
        raise ForbiddenError("This request came from another site. Open Citewell's own sign-in page.")


def session_token(connection: Connection) -> str | None:
    if bearer := _bearer(connection):
        return bearer
    # Another site can make a browser send its cookies, but not this header.
    is_safe = connection.scope.get("method") in {"GET", "HEAD"} or "x-requested-with" in connection.headers
    return connection.cookies.get(SESSION_COOKIE) if is_safe else None


def client_address(request: Connection) -> str:
    return request.client.host if request.client else "local"


def cookie(request: AnyRequest, name: str, value: str, *, seconds: int) -> Cookie:
    secure = request.scope["scheme"] == "https"
    path = public_path(request, "") or "/"
    return Cookie(key=name, value=value, path=path, max_age=seconds, httponly=True, samesite="lax", secure=secure)


async def _identify(backend: Backend, connection: Connection) -> tuple[Account | None, ApiKey | None]:
    bearer = _bearer(connection)
    if bearer and bearer.startswith(KEY_MARK):
        key = await backend.keys.use(bearer)
        if key is None or (owner := await backend.users.active_account(key.user_id)) is None:
            raise NotSignedInError("That API key is wrong, has expired or was revoked. Make a new one.")
        return owner, key
    token = session_token(connection)
    account = await backend.sessions.account_of(token) if token else None
    # A browser with a stale cookie goes on as a guest; a program must hear that its token is no good.
    if account is None and bearer:
        raise NotSignedInError("That token is wrong or has expired. Sign in again.")
    return account, None


def _caller(connection: Connection, account: Account | None, key: ApiKey | None) -> Caller:
    guest_key = connection.cookies.get(GUEST_COOKIE, "")
    chosen_language = account.language if account else None
    return Caller(
        scope_of(account),
        account,
        guest_key=guest_key if _GUEST_KEY.fullmatch(guest_key) else None,
        language=chosen_language or best_language(connection.headers.get("accept-language")),
        address=client_address(connection),
        key_prefix=key.prefix if key else None,
    )


def _bears_metrics_token(connection: Connection) -> bool:
    token, bearer = connection.app.state.backend.config.metrics_token, _bearer(connection)
    return bool(token and bearer and hmac.compare_digest(token.get_secret_value().encode(), bearer.encode()))


def _bearer(connection: Connection) -> str | None:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None
