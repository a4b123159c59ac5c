"""Signing in and out."""

from typing import Annotated

from litestar import Controller, Response, get, post, put
from litestar.params import JSONBody
from msgspec import Meta

from citewell.accounts.sessions import SESSION_LIFETIME
from citewell.accounts.users import MAX_PASSWORD_LENGTH, MAX_USERNAME_LENGTH, Account, normal_username
from citewell.api.access import OPEN, SESSION_COOKIE, SIGNED_IN, AnyRequest, client_address, cookie, session_token
from citewell.api.dependencies import TheBackend, TheCaller
from citewell.core.errors import InvalidInputError, NotSignedInError
from citewell.core.shapes import Shape

_TRIES_A_MINUTE = 10
_SIGN_INS_A_MINUTE_BY_ADDRESS = 120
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

    @post("/login", status_code=200, opt=OPEN, operation_id="signIn")
    async def sign_in(
        self, backend: TheBackend, request: AnyRequest, data: JSONBody[Credentials]
    ) -> Response[SignedIn]:
        address = client_address(request)
        who = f"{address} {normal_username(data.username)}"
        await backend.rate_limits.spend("sign-ins", address, per_minute=_SIGN_INS_A_MINUTE_BY_ADDRESS)
        await backend.rate_limits.spend("sign-in tries", who, per_minute=_TRIES_A_MINUTE)
        user = await backend.users.authenticate(data.username, data.password)
        await backend.rate_limits.forgive("sign-in tries", who, per_minute=_TRIES_A_MINUTE)
        token = await backend.sessions.begin(user)
        return Response(
            SignedIn(token, await backend.users.account_of(user)),
            cookies=[cookie(request, SESSION_COOKIE, token, seconds=int(SESSION_LIFETIME.total_seconds()))],
        )

    @post("/logout", status_code=204, opt=SIGNED_IN, operation_id="signOut")
    async def sign_out(self, backend: TheBackend, request: AnyRequest) -> Response[None]:
        await backend.sessions.end(session_token(request) or "")
        return Response(None, cookies=[cookie(request, SESSION_COOKIE, "", seconds=0)])

    @get("/me", opt=SIGNED_IN, operation_id="getAccount")
    async def me(self, caller: TheCaller) -> Account:
        assert caller.account
        return caller.account

    @put("/password", status_code=204, opt=SIGNED_IN, operation_id="changePassword")
    async def change_password(
        self, backend: TheBackend, caller: TheCaller, request: AnyRequest, data: JSONBody[PasswordChange]
    ) -> None:
        """Ends every other session of the user."""
        assert caller.account
        username = caller.account.username
        await backend.rate_limits.spend("password changes", username, per_minute=_PASSWORD_CHANGES_A_MINUTE)
        try:
            await backend.users.authenticate(username, data.current_password)
        except NotSignedInError:
            raise InvalidInputError("The current password is wrong. Nothing was changed.") from None
        user = await backend.users.set_password(username, data.new_password)
        await backend.sessions.bind(session_token(request) or "", user)
