"""Finishing the work in hand, and taking no more, before a process ends."""

import asyncio
import logging
import time

from citewell.api.backend import Backend
from citewell.server.http import WebServer

_LOOK_SECONDS = 0.05

logger = logging.getLogger(__name__)


async def drain(backend: Backend, web: WebServer | None = None) -> None:
    """Runs that outlast it are saved as stopped. Jobs that do are handed back when their runner is cancelled."""
    deadline = time.monotonic() + backend.config.drain_seconds
    backend.intake.is_draining = True
    backend.queue.take_no_more()

    def has_work() -> bool:
        return backend.runs.is_busy or backend.queue.is_busy

    if web:
        web.retire(with_notice=has_work() or web.has_requests)
    try:
        while time.monotonic() < deadline:
            if not has_work() and (web is None or web.has_ended):
                return
            await asyncio.sleep(_LOOK_SECONDS)
        if has_work():
            logger.warning("Work in hand outlasted CITEWELL_DRAIN_SECONDS, and is stopped or handed back.")
    finally:
        backend.intake.dismiss_line()
        await backend.runs.close(patience=0)
