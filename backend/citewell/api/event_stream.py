"""A run's events as server-sent events."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Any

import msgspec
from litestar.openapi import ResponseSpec
from litestar.response import ServerSentEventMessage, Stream

from citewell.core.events import Event
from citewell.runs.live import Numbered

PING_SECONDS = 10.0


def documented_events() -> dict[int, ResponseSpec]:
    description = (
        "Each event has `id`, `event` (its type) and this JSON as `data`. Exactly one `final` ends the stream."
    )
    union: Any = Event
    return {200: ResponseSpec(union, description=description, media_type="text/event-stream", generate_examples=False)}


def event_stream(batches: AsyncIterator[list[Numbered]]) -> Stream:
    # The second header turns off nginx's buffering for this response.
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return Stream(_with_pings(batches), media_type="text/event-stream", headers=headers, status_code=200)


async def _with_pings(batches: AsyncIterator[list[Numbered]]) -> AsyncIterator[bytes]:
    while True:
        coming = asyncio.ensure_future(anext(batches, None))
        try:
            while not (await asyncio.wait([coming], timeout=PING_SECONDS))[0]:
                yield ServerSentEventMessage(data=None, comment="ping", sep="\n").encode()
        finally:
            coming.cancel()
        if (batch := coming.result()) is None:
            return
        yield b"".join(_frame(number, event) for number, event in batch)


def _frame(number: int, event: Event) -> bytes:
    data = msgspec.to_builtins(event)
    # ASCII only, because some clients take U+2028 and its kin for the end of a line.
    text = json.dumps(data, separators=(",", ":"))
    return ServerSentEventMessage(data=text, event=data["type"], id=number, sep="\n").encode()
