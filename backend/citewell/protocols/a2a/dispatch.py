"""Hands one request to the SDK's JSON-RPC dispatcher, which speaks versions 1.0 and 0.3."""

from contextlib import suppress
from typing import Any, cast

from a2a.server.routes.jsonrpc_dispatcher import JsonRpcDispatcher
from litestar.types import ASGIApp
from sse_starlette import EventSourceResponse
from starlette.requests import Request

from citewell.api.access import AnyRequest
from citewell.api.channels import channel_of
from citewell.api.limits import limit_questions
from citewell.api.overload import admit, as_rpc_refusal, refuse_if_busy
from citewell.core.errors import BusyError, InvalidInputError
from citewell.core.text import storable
from citewell.protocols.a2a.handler import Handler
from citewell.protocols.a2a.tasks import Tasks

_SENDING = ("SendMessage", "SendStreamingMessage", "message/send", "message/stream")
# The SDK's default client gives up after five seconds of silence.
_PING_SECONDS = 3


async def dispatch(request: AnyRequest) -> ASGIApp:
    body = await request.body()

    async def replay() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    call = Request(dict(request.scope), replay)
    envelope = await _envelope(call)
    # The reply repeats the id, and the dispatcher fails on one that UTF-8 cannot hold.
    if isinstance(call_id := envelope.get("id"), str) and call_id != storable(call_id):
        raise InvalidInputError("The call's id is not plain text. Send a number or a UUID.")
    if envelope.get("method") in _SENDING:
        try:
            await refuse_if_busy(request, request.route_handler)
            await limit_questions(request, request.route_handler)
            await admit(request.app.state.backend, request.state.caller)
        except BusyError as error:
            return as_rpc_refusal(request, envelope.get("id"), error)
    tasks = Tasks(request.app.state.backend, request.state.caller, channel_of(request, can_wait=True, listed=False))
    handler = Handler(tasks, request.state.caller.language)
    response = await JsonRpcDispatcher(handler, enable_v0_3_compat=True).handle_requests(call)
    response.headers["Cache-Control"] = "no-store"
    if isinstance(response, EventSourceResponse):
        response.ping_interval = _PING_SECONDS
    return cast(ASGIApp, response)


async def _envelope(call: Request) -> dict[str, Any]:
    """The dispatcher answers a body that is none."""
    with suppress(ValueError, RecursionError):
        if isinstance(envelope := await call.json(), dict):
            return envelope
    return {}
