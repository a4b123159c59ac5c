"""What a handler can ask for by name: `backend`, `caller` and `window`."""

from typing import Annotated

from litestar.di import NamedDependency, Provide
from litestar.params import QueryParameter, SkipValidation

from citewell.api.access import AnyRequest
from citewell.api.backend import Backend
from citewell.db.paging import Window
from citewell.runs.callers import Caller

TheBackend = NamedDependency[SkipValidation[Backend]]
TheCaller = NamedDependency[SkipValidation[Caller]]
TheWindow = NamedDependency[SkipValidation[Window]]


async def _backend(request: AnyRequest) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


async def _caller(request: AnyRequest) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def _window(
    limit: Annotated[int, QueryParameter(ge=1, le=1000)] = 100,
    offset: Annotated[int, QueryParameter(ge=0, le=1_000_000_000)] = 0,
) -> Window:
    return Window(limit, offset)


def dependencies() -> dict[str, Provide]:
    return {"backend": Provide(_backend), "caller": Provide(_caller), "window": Provide(_window)}
