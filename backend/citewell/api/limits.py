"""How often a client may ask, rate an answer, and try a password."""

from contextlib import AbstractAsyncContextManager

from litestar.handlers import BaseRouteHandler

from citewell.accounts.rate_limits import subscriber
from citewell.accounts.usernames import normal_username
from citewell.api.access import GUEST_COOKIE, AnyRequest, Connection, client_address
from citewell.api.backend import Backend
from citewell.runs.attachments import MAX_IMAGE_BYTES, MAX_IMAGES
from citewell.runs.callers import Caller

MAX_QUESTION_BYTES = MAX_IMAGES * MAX_IMAGE_BYTES * 4 // 3 + 2 * 2**20
RATINGS_PER_MINUTE = 60


async def limit_questions(connection: Connection, _: BaseRouteHandler) -> None:
    """A guard, because guards run before the body is read."""
    backend: Backend = connection.app.state.backend
    caller: Caller = connection.state.caller
    if caller.is_admin:
        return
    settings = await backend.settings.read()
    who, is_known = _counted_as(connection)
    per_minute = settings.user_questions_per_minute if is_known else settings.guest_questions_per_minute
    await backend.rate_limits.spend("questions", who, per_minute=per_minute)


async def limit_ratings(connection: Connection, _: BaseRouteHandler) -> None:
    backend: Backend = connection.app.state.backend
    if not connection.state.caller.is_admin:
        await backend.rate_limits.spend("ratings", _counted_as(connection)[0], per_minute=RATINGS_PER_MINUTE)


def _counted_as(connection: Connection) -> tuple[str, bool]:
    """Whose allowance a request spends, and whether that is one known person's."""
    caller: Caller = connection.state.caller
    if caller.account:
        return str(caller.account.id), True
    if caller.guest_key and caller.visitor and caller.visitor.subject:
        return caller.guest_key, True
    return subscriber(client_address(connection)), False


def limited_sign_in(backend: Backend, request: AnyRequest, username: str) -> AbstractAsyncContextManager[None]:
    browser = request.cookies.get(GUEST_COOKIE)
    return backend.sign_in_limits.attempt(normal_username(username), client_address(request), browser)
