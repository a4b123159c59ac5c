"""A run's events as server-sent events."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from typing import Annotated, Any

import msgspec
from litestar.background_tasks import BackgroundTask
from litestar.openapi import ResponseSpec
from litestar.params import HeaderParameter
from litestar.response import Stream

from citewell.core.events import Event
from citewell.core.shapes import Shape

PING_SECONDS = 10.0

LastEventId = Annotated[int, HeaderParameter(name="Last-Event-ID", ge=0, le=2_000_000_000)]


def documented_events(union: Any = Event) -> dict[int, ResponseSpec]:
    description = (
        "Each event has `id`, `event` (its type) and this JSON as `data`. Exactly one `final` ends the stream."
    )
    return {200: ResponseSpec(union, description=description, media_type="text/event-stream", generate_examples=False)}


def event_stream(batches: AsyncIterator[Sequence[tuple[int, Shape]]]) -> Stream:
    return frame_stream(b"".join(_frame(number, event) for number, event in batch) async for batch in batches)


def frame_stream(frames: AsyncIterator[bytes], *, afterwards: BackgroundTask | None = None) -> Stream:
    """`afterwards` runs when the stream has ended or the client has left."""
    # The second header turns off nginx's buffering for this response.
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return Stream(
        _with_pings(frames), media_type="text/event-stream", headers=headers, status_code=200, background=afterwards
    )


async def _with_pings(source: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    # Two tasks for the whole stream: a timeout around each token would cost more than the token does.
    frames: asyncio.Queue[bytes | None] = asyncio.Queue()

    async def forward() -> None:
        try:
            async for frame in source:
                frames.put_nowait(frame)
        finally:
            frames.put_nowait(None)

    async def ping() -> None:
        while True:
            await asyncio.sleep(PING_SECONDS)
            frames.put_nowait(b": ping\n\n")

    forwarding, pinging = asyncio.create_task(forward()), asyncio.create_task(ping())
    try:
        while frame := await frames.get():
            yield frame
        await forwarding
    finally:
        forwarding.cancel()
        pinging.cancel()


def _frame(number: int, event: Shape) -> bytes:
    data = msgspec.to_builtins(event)
    # ASCII only, because some clients take U+2028 and its kin for the end of a line.
    return f"id: {number}\nevent: {data['type']}\ndata: {json.dumps(data)}\n\n".encode()
