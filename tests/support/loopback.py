"""Scripted stand-ins for remote services, on a loopback port."""

import asyncio
from contextlib import asynccontextmanager, nullcontext

import uvicorn

from citewell.server.http import reserve_port
from tests.support.waiting import eventually


@asynccontextmanager
async def on_loopback(app):
    """Serves an ASGI app in the test's own event loop, and gives its address."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", timeout_graceful_shutdown=0.1))
    server.capture_signals = nullcontext
    with reserve_port("127.0.0.1", 0) as listener:
        task = asyncio.create_task(server.serve([listener]))
        try:
            await eventually(lambda: server.started)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            await task
