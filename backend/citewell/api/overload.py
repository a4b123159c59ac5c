"""Refusing what this process, or the workers, have no room for. `runs/intake.py` decides for questions."""

import json

from litestar import Response
from litestar.handlers import BaseRouteHandler
from litestar.types import ASGIApp

from citewell.api.access import AnyRequest, Connection
from citewell.api.backend import Backend
from citewell.core.errors import BusyError
from citewell.core.sayings import speaking
from citewell.jobs.queue import has_backlog
from citewell.knowledge.documents import MAX_FILE_BYTES
from citewell.runs.callers import Caller
from citewell.runs.waiting import ADVANCE_JOB, count_working_plans

_RPC_INTERNAL_ERROR = -32603
# A plan that no worker has begun is only a row, and people start them in batches.
_QUEUED_PLANS_PER_PLACE = 8


async def admit(backend: Backend, caller: Caller, *, searches: bool = True) -> None:
    """After the body has been read, so that a slow sender holds nothing."""
    with speaking(caller.language):
        await backend.intake.admit(searches=searches)


async def refuse_if_busy(connection: Connection, _: BaseRouteHandler) -> None:
    """A guard, so that most refusals cost neither the reading of a body nor the caller's allowance."""
    with speaking(connection.state.caller.language):
        connection.app.state.backend.intake.check(searches=True)


async def admit_plan(connection: Connection, _: BaseRouteHandler) -> None:
    """Workers do a plan's steps, so plans are counted across all replicas."""
    backend: Backend = connection.app.state.backend
    most = backend.config.max_answers
    async with backend.database.session() as session:
        is_behind = await has_backlog(session, ADVANCE_JOB, most * _QUEUED_PLANS_PER_PLACE)
        is_full = is_behind or await count_working_plans(session) >= most
    with speaking(connection.state.caller.language):
        backend.intake.check()
        if is_full:
            raise backend.intake.refusal("too many plans are unfinished (CITEWELL_MAX_ANSWERS)")


async def admit_upload(connection: Connection, _: BaseRouteHandler) -> None:
    declared = connection.headers.get("content-length", "")
    with speaking(connection.state.caller.language):
        connection.app.state.backend.intake.admit_upload(
            min(int(declared), MAX_FILE_BYTES) if declared.isdecimal() else MAX_FILE_BYTES
        )


async def refuse_if_behind(connection: Connection, _: BaseRouteHandler) -> None:
    backend: Backend = connection.app.state.backend
    most = backend.config.max_queued_documents
    async with backend.database.session() as session:
        is_behind = await has_backlog(session, "ingest", most)
    if is_behind:
        backend.intake.refusal(f"{most:,} documents wait for a worker (CITEWELL_MAX_QUEUED_DOCUMENTS)")
        message = f"{most:,} documents are waiting to be read already. Upload this one later, or start more workers."
        raise BusyError(message, retry_after=60)


def as_rpc_refusal(request: AnyRequest, call_id: object, error: BusyError) -> ASGIApp:
    """For MCP and A2A. A proxy reads the status, and a client the JSON-RPC error."""
    fault = {"code": _RPC_INTERNAL_ERROR, "message": str(error), "data": {"retryAfter": error.retry_after}}
    reply = {"jsonrpc": "2.0", "id": call_id if isinstance(call_id, str | int) else None, "error": fault}
    headers = {"Retry-After": str(error.retry_after), "Cache-Control": "no-store"}
    response = Response(json.dumps(reply).encode(), status_code=503, headers=headers, media_type="application/json")
    return response.to_asgi_response(None, request)
