"""The agent card, and the JSON-RPC endpoint that it names."""

import asyncio
from importlib import import_module
from typing import Any

from litestar import Router, get, post
from litestar.types import ASGIApp

from citewell.api.access import BEARERS, OPEN, AnyRequest
from citewell.api.addresses import public_url
from citewell.api.dependencies import TheBackend, dependencies
from citewell.api.limits import MAX_QUESTION_BYTES

_ENDPOINT = "/a2a"


def a2a_router() -> Router:
    return Router("/", route_handlers=[_card, _call], dependencies=dependencies(), include_in_schema=False)


@get("/.well-known/agent-card.json", opt=OPEN)
async def _card(request: AnyRequest, backend: TheBackend) -> dict[str, Any]:
    await _load_sdk()
    from citewell.protocols.a2a.card import agent_card

    return agent_card((await backend.settings.read()).site_name, public_url(request, _ENDPOINT))


@post(_ENDPOINT, opt=BEARERS, request_max_body_size=MAX_QUESTION_BYTES)
async def _call(request: AnyRequest) -> ASGIApp:
    await _load_sdk()
    from citewell.protocols.a2a.dispatch import dispatch

    return await dispatch(request)


async def _load_sdk() -> None:
    await asyncio.to_thread(import_module, "citewell.protocols.a2a.dispatch")
