"""How often a client may ask, and try a password."""

from contextlib import AbstractAsyncContextManager

from litestar.handlers import BaseRouteHandler

from citewell.accounts.rate_limits import subscriber
from citewell.accounts.usernames import normal_username
from citewell.api.access import GUEST_COOKIE, AnyRequest, Connection, client_address
from citewell.api.backend import Backend
from citewell.runs.attachments import MAX_IMAGE_BYTES, MAX_IMAGES
from citewell.runs.callers import Caller

MAX_QUESTION_BYTES = MAX_IMAGES * MAX_IMAGE_BYTES * 4 // 3 + 2 * 2**20


async def limit_questions(connection: Connection, _: BaseRouteHandler) -> None:
    """A guard, because guards run before the body is read."""
    backend: Backend = connection.app.state.backend
    caller: Caller = connection.state.caller
    if caller.is_admin:
        return
    settings = await backend.settings.read()
    if caller.account:
        who, per_minute = str(caller.account.id), settings.user_questions_per_minute
    elif caller.guest_key and caller.visitor and caller.visitor.subject:
        who, per_minute = caller.guest_key, settings.user_questions_per_minute
    else:
        who, per_minute = subscriber(client_address(connection)), settings.guest_questions_per_minute
    await backend.rate_limits.spend("questions", who, per_minute=per_minute)


def limited_sign_in(backend: Backend, request: AnyRequest, username: str) -> AbstractAsyncContextManager[None]:
    browser = request.cookies.get(GUEST_COOKIE)
    return backend.sign_in_limits.attempt(normal_username(username), client_address(request), browser)
