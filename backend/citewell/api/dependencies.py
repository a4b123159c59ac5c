"""What a handler can ask for by name: `backend`, `caller`, `account` and `window`."""

from typing import Annotated

from litestar.di import NamedDependency, Provide
from litestar.params import QueryParameter, SkipValidation

from citewell.accounts.users import Account
from citewell.api.access import AnyRequest
from citewell.api.backend import Backend
from citewell.db.paging import Window
from citewell.runs.callers import Caller

TheBackend = NamedDependency[SkipValidation[Backend]]
TheCaller = NamedDependency[SkipValidation[Caller]]
TheAccount = NamedDependency[SkipValidation[Account]]
"""For routes that admit no guests."""
TheWindow = NamedDependency[SkipValidation[Window]]


async def _backend(request: AnyRequest) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


async def _caller(request: AnyRequest) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _account(request: AnyRequest) -> Account:
    caller: Caller = request.state.caller
    assert caller.account
    return caller.account


async def _window(
    limit: Annotated[int, QueryParameter(ge=1, le=1000)] = 100,
    offset: Annotated[int, QueryParameter(ge=0, le=1_000_000_000)] = 0,
) -> Window:
    return Window(limit, offset)


def dependencies() -> dict[str, Provide]:
    return {
        "backend": Provide(_backend),
        "caller": Provide(_caller),
        "account": Provide(_account),
        "window": Provide(_window),
    }
