"""Keeps questions from waiting, one after the other, for a chat model that has gone silent."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

COUNTED_SECONDS = 5.0
"""A shorter wait says more about whoever gave up than about the model."""
SECONDS_THAT_OPEN = 30.0
_WAITS_THAT_OPEN = 2
# Growing, because some servers give up loading a model when the request for it is withdrawn.
_PROBE_SECONDS = (15, 30, 60, *[120] * 30)

Probe = Callable[[], Awaitable[None]]

logger = logging.getLogger(__name__)


class Breaker:
    """While it is open, a probe does the waiting. After an hour it closes anyway: the model may be out of use."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._waits: list[float] = []
        self._probing: asyncio.Task[None] | None = None

    @property
    def is_open(self) -> bool:
        return self._probing is not None and not self._probing.done()

    def answered(self) -> None:
        self._waits.clear()
        if self._probing:
            self._probing.cancel()
            self._probing = None

    def waited_in_vain(self, seconds: float, probe: Probe) -> None:
        """`probe` returns at the model's first sign of life."""
        if seconds < COUNTED_SECONDS or self.is_open:
            return
        self._waits.append(seconds)
        if len(self._waits) >= _WAITS_THAT_OPEN and sum(self._waits) >= SECONDS_THAT_OPEN:
            logger.warning("%s is silent. Questions go without it until it answers again.", self._name)
            self._waits.clear()
            self._probing = asyncio.create_task(_until_heard(probe))

    async def close(self) -> None:
        if self._probing:
            self._probing.cancel()
            await asyncio.wait([self._probing])


async def _until_heard(probe: Probe) -> None:
    for seconds in _PROBE_SECONDS:
        try:
            return await asyncio.wait_for(probe(), seconds)
        except TimeoutError:
            continue
    return None
