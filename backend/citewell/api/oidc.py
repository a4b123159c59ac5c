"""Signing in through an OpenID Connect provider, and choosing that provider."""

import logging
import re
import secrets
from datetime import timedelta
from typing import Annotated
from urllib.parse import urlencode

from litestar import Controller, delete, get, post, put
from litestar.datastructures import Cookie
from litestar.params import FromQuery, JSONBody, QueryParameter
from litestar.response import Redirect

from citewell.accounts.oidc.failures import Cause, SignOnError
from citewell.accounts.oidc.flow import TIME_AT_PROVIDER, own_page
from citewell.accounts.oidc.settings import SsoSettings
from citewell.accounts.rate_limits import subscriber
from citewell.accounts.sessions import SESSION_LIFETIME
from citewell.api.access import ADMIN_SESSIONS, ADMINS, OPEN, SESSION_COOKIE, AnyRequest, client_address, cookie
from citewell.api.addresses import public_path
from citewell.api.audit_notes import audit_note
from citewell.api.backend import Backend
from citewell.api.dependencies import TheBackend
from citewell.core.errors import CitewellError, RateLimitedError
from citewell.core.shapes import Shape
from citewell.core.text import storable

_BROWSER_COOKIE = "citewell_sign_on"
_BROWSER_KEY = re.compile(r"[A-Za-z0-9_-]{43}")
_STARTS_A_MINUTE = 600

logger = logging.getLogger(__name__)


class SsoOffer(Shape, frozen=True):
    start_url: str | None
    """None when single sign-on is off."""
    label: str


class SsoSetup(Shape, frozen=True):
    settings: SsoSettings | None
    redirect_uri: str | None


class SignOnController(Controller):
    path = "/auth/oidc"
    tags = ("Account",)
    opt = OPEN

    @get(operation_id="getSingleSignOnOffer")
    async def offer(self, backend: TheBackend) -> SsoOffer:
        settings = await backend.sso.settings.masked()
        # At the public address, since the cookie must be there when the provider sends the browser back.
        return (
            SsoOffer(f"{settings.public_url}/api/auth/oidc/start", settings.label) if settings else SsoOffer(None, "")
        )

    @get("/start", status_code=302, operation_id="startSingleSignOn")
    async def start(
        self, backend: TheBackend, request: AnyRequest, return_path: Annotated[str, QueryParameter(name="next")] = "/"
    ) -> Redirect:
        """Sends a browser to the provider. `next` is the page to come back to."""
        browser = request.cookies.get(_BROWSER_COOKIE, "")
        if not _BROWSER_KEY.fullmatch(browser):
            browser = secrets.token_urlsafe(32)
        try:
            await backend.rate_limits.spend(
                "sign-ons", subscriber(client_address(request)), per_minute=_STARTS_A_MINUTE
            )
            url = await backend.sso.depart(browser, return_path)
        except CitewellError as failure:
            if _cause(failure) not in {"off", "busy"}:
                logger.warning("Single sign-on could not begin. %s", failure)
            return _turn_back(request, failure, own_page(return_path))
        return Redirect(url, cookies=[await _cookie(backend, request, _BROWSER_COOKIE, browser, TIME_AT_PROVIDER)])

    @get("/callback", status_code=302, audited=True, operation_id="signInWithProvider")
    async def callback(
        self,
        backend: TheBackend,
        request: AnyRequest,
        given_state: Annotated[str, QueryParameter(name="state")] = "",
        code: FromQuery[str] = "",
        error: FromQuery[str] = "",
        error_description: FromQuery[str] = "",
    ) -> Redirect:
        """Where the provider sends the browser back to."""
        note, return_path = audit_note(request), "/"
        try:
            departure = await backend.sso.claim_departure(request.cookies.get(_BROWSER_COOKIE, ""), given_state)
            return_path = departure.return_path
            if error or not code:
                cause: Cause = "denied" if error == "access_denied" else "refused"
                raise SignOnError(cause, f"The provider sent no code. {error[:100]} {error_description[:300]}".strip())
            user = await backend.sso.arrive(departure, code)
            token = await backend.sessions.begin(user)
        except CitewellError as failure:
            note.outcome, note.detail["reason"] = "refused", storable(str(failure))
            return _turn_back(request, failure, return_path)
        note.actor = account = await backend.users.account_of(user)
        note.target, note.detail = account.username, {"role": account.role, "groups": ", ".join(account.groups)}
        session = await _cookie(backend, request, SESSION_COOKIE, token, SESSION_LIFETIME)
        return Redirect(public_path(request, return_path), cookies=[session])


class SsoSettingsController(Controller):
    path = "/admin/sso"
    tags = ("Single sign-on",)
    # Whoever chooses the provider can sign in through it, which a key must not.
    opt = ADMIN_SESSIONS

    @get(opt=ADMINS, operation_id="getSingleSignOn")
    async def read(self, backend: TheBackend) -> SsoSetup:
        return await _setup(backend)

    @put(operation_id="setSingleSignOn")
    async def save(self, backend: TheBackend, request: AnyRequest, data: JSONBody[SsoSettings]) -> SsoSetup:
        await backend.sso.settings.save(data)
        note = audit_note(request)
        note.target, note.detail["adminGroup"] = storable(data.issuer), storable(data.admin_group)
        return await _setup(backend)

    @delete(operation_id="removeSingleSignOn")
    async def remove(self, backend: TheBackend) -> None:
        """Its users stay, and are recognised if the same issuer is set again."""
        await backend.sso.settings.remove()

    @post("/test", status_code=204, operation_id="testSingleSignOn")
    async def test(self, backend: TheBackend, data: JSONBody[SsoSettings]) -> None:
        """Saves nothing. A 400 says what is wrong."""
        await backend.sso.check(data)


async def _setup(backend: Backend) -> SsoSetup:
    settings = await backend.sso.settings.masked()
    return SsoSetup(settings, settings.redirect_uri if settings else None)


async def _cookie(backend: Backend, request: AnyRequest, name: str, value: str, lifetime: timedelta) -> Cookie:
    made = cookie(request, name, value, seconds=int(lifetime.total_seconds()))
    settings = await backend.sso.settings.masked()
    made.secure = made.secure or bool(settings and settings.public_url.startswith("https:"))
    return made


def _turn_back(request: AnyRequest, failure: CitewellError, return_path: str) -> Redirect:
    """The address carries a word and no sentence, so that a link cannot make the page say anything else."""
    return Redirect(public_path(request, f"/sign-in?{urlencode({'sso': _cause(failure), 'next': return_path})}"))


def _cause(failure: CitewellError) -> Cause:
    if isinstance(failure, SignOnError):
        return failure.cause
    return "busy" if isinstance(failure, RateLimitedError) else "invalid"
