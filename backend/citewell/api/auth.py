"""Signing in and out."""

from typing import Annotated

from litestar import Controller, Response, get, post, put
from litestar.params import JSONBody
from msgspec import Meta

from citewell.accounts.passwords import MAX_PASSWORD_LENGTH
from citewell.accounts.sessions import SESSION_LIFETIME
from citewell.accounts.usernames import MAX_USERNAME_LENGTH
from citewell.accounts.users import Account
from citewell.api.access import (
    OPEN,
    SESSION_COOKIE,
    SESSIONS,
    SIGNED_IN,
    AnyRequest,
    cookie,
    refuse_other_sites,
    session_token,
)
from citewell.api.dependencies import TheAccount, TheBackend
from citewell.api.limits import limited_sign_in
from citewell.core.shapes import Shape

_PASSWORD_CHANGES_A_MINUTE = 5

Password = Annotated[str, Meta(max_length=MAX_PASSWORD_LENGTH)]


class Credentials(Shape, frozen=True):
    username: Annotated[str, Meta(max_length=MAX_USERNAME_LENGTH)]
    password: Password


class SignedIn(Shape, frozen=True):
    token: str
    user: Account


class PasswordChange(Shape, frozen=True):
    current_password: Password
    new_password: Password


class AuthController(Controller):
    path = "/auth"
    tags = ("Account",)

    @post("/login", status_code=200, opt=OPEN, guards=[refuse_other_sites], operation_id="signIn")
    async def sign_in(
        self, backend: TheBackend, request: AnyRequest, data: JSONBody[Credentials]
    ) -> Response[SignedIn]:
        async with limited_sign_in(backend, request, data.username):
            user = await backend.users.authenticate(data.username, data.password)
        token = await backend.sessions.begin(user)
        return Response(
            SignedIn(token, await backend.users.account_of(user)),
            cookies=[cookie(request, SESSION_COOKIE, token, seconds=int(SESSION_LIFETIME.total_seconds()))],
        )

    @post("/logout", status_code=204, opt=SESSIONS, operation_id="signOut")
    async def sign_out(self, backend: TheBackend, request: AnyRequest) -> Response[None]:
        await backend.sessions.end(session_token(request) or "")
        return Response(None, cookies=[cookie(request, SESSION_COOKIE, "", seconds=0)])

    @get("/me", opt=SIGNED_IN, operation_id="getAccount")
    async def me(self, account: TheAccount) -> Account:
        return account

    @put("/password", status_code=204, opt=SESSIONS, operation_id="changePassword")
    async def change_password(
        self, backend: TheBackend, account: TheAccount, request: AnyRequest, data: JSONBody[PasswordChange]
    ) -> None:
        """Ends every other session of the user."""
        await backend.rate_limits.spend("password changes", str(account.id), per_minute=_PASSWORD_CHANGES_A_MINUTE)
        user = await backend.users.change_password(account.id, data.current_password, data.new_password)
        await backend.sessions.bind(session_token(request) or "", user)
