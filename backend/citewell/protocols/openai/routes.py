"""Every route under /v1."""

import asyncio
from typing import Any

from litestar import Response, Router, get, post, route
from litestar.background_tasks import BackgroundTask
from litestar.datastructures import CacheControlHeader
from litestar.params import FromPath, JSONBody

from citewell.api.access import BEARERS, AnyRequest
from citewell.api.backend import Backend
from citewell.api.channels import channel_of
from citewell.api.dependencies import TheBackend, TheCaller, dependencies
from citewell.api.event_stream import frame_stream
from citewell.api.health import Health, check_health
from citewell.api.limits import MAX_QUESTION_BYTES, limit_questions
from citewell.api.overload import admit, refuse_if_busy
from citewell.core.errors import NotFoundError
from citewell.core.events import FinalEvent
from citewell.protocols.openai.completions import Completion, Json
from citewell.protocols.openai.errors import MODEL, UnknownModelError, as_openai_error
from citewell.protocols.openai.reading import read
from citewell.protocols.openai.requests import CompletionRequest, refuse_unsupported
from citewell.runs.live import LiveRun
from citewell.tools.business_data import QUERY_DATA
from citewell.tools.knowledge import READ, SEARCH

_THE_MODEL = {"id": MODEL, "object": "model", "created": 0, "owned_by": "citewell"}


def openai_router() -> Router:
    return Router(
        "/v1",
        route_handlers=[_complete, _models, _model, _tools, _health, _anything_else],
        opt=BEARERS,
        dependencies=dependencies(),
        exception_handlers={Exception: as_openai_error},
        cache_control=CacheControlHeader(no_store=True),
        include_in_schema=False,
    )


@post(
    "/chat/completions",
    status_code=200,
    request_max_body_size=MAX_QUESTION_BYTES,
    guards=[refuse_if_busy, limit_questions],
)
async def _complete(
    request: AnyRequest, backend: TheBackend, caller: TheCaller, data: JSONBody[CompletionRequest]
) -> Response[Any]:
    refuse_unsupported(data)
    asked = read(data, channel_of(request, listed=False))
    await admit(backend, caller)
    run = await backend.assistant.ask(caller, asked.question, asked.where, images=asked.images, channel=asked.channel)
    completion = Completion(data, run, caller.language)
    if data.stream:
        frames = completion.frames(lambda error: as_openai_error(request, error).content)
        return frame_stream(frames, afterwards=BackgroundTask(_stop_if_unfinished, backend, run))
    watching = asyncio.create_task(_stop_on_disconnect(request, backend, run))
    try:
        return Response(await completion.whole())
    finally:
        watching.cancel()


@get("/models")
async def _models() -> Json:
    return {"object": "list", "data": [_THE_MODEL]}


@get("/models/{name:path}")
async def _model(name: FromPath[str]) -> Json:
    if name.strip("/") != MODEL:
        raise UnknownModelError(name.strip("/"))
    return _THE_MODEL


@get("/tools")
async def _tools(backend: TheBackend, caller: TheCaller) -> Json:
    """Those that the model may call on this channel, which cannot ask before a risky one."""
    added = [tool.spec for tool in await backend.toolbox.for_caller(caller) if tool.risk == "low"]
    specs = [SEARCH, READ, *([QUERY_DATA] if await backend.data_sources.available(caller) else []), *added]
    return {"object": "list", "data": [{"type": "function", "function": spec} for spec in specs]}


@get("/health")
async def _health(backend: TheBackend) -> Health:
    return await check_health(backend)


@route("/{path:path}", http_method=["GET", "POST"])
async def _anything_else() -> None:
    raise NotFoundError("Citewell has no such route. Use the Chat Completions API: POST /v1/chat/completions.")


async def _stop_on_disconnect(request: AnyRequest, backend: Backend, run: LiveRun) -> None:
    # The body has been read, so the one message left to come is the disconnect.
    await request.receive()
    await _stop_if_unfinished(backend, run)


async def _stop_if_unfinished(backend: Backend, run: LiveRun) -> None:
    if not isinstance(run.events[-1], FinalEvent):
        await backend.runs.stop(run.id)
