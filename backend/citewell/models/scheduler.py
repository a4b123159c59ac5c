"""The threads that run models. Questions go first; background work still gets a turn."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from citewell.core.errors import UnavailableError

Item = TypeVar("Item")
Result = TypeVar("Result")
_Job = tuple[Future[Any], Callable[[], Any]]

# While both kinds wait, one job in this many is background work.
_BACKGROUND_TURN = 16


class Scheduler:
    """A job is one text, so a question never waits longer than one passage takes to embed."""

    def __init__(self, *, threads: int) -> None:
        self._urgent: deque[_Job] = deque()
        self._background: deque[_Job] = deque()
        self._passed_over = 0
        self._closed = False
        self._changed = threading.Condition()
        self._threads = [threading.Thread(target=self._work, name="inference", daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    def is_behind(self) -> bool:
        """Whether a question is waiting for a thread."""
        return bool(self._urgent)

    async def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], *, background: bool = False
    ) -> list[Result]:
        jobs: list[_Job] = [(Future(), partial(function, item)) for item in items]
        with self._changed:
            if self._closed:
                raise UnavailableError("Citewell is shutting down. Try again in a moment.")
            (self._background if background else self._urgent).extend(jobs)
            self._changed.notify_all()
        try:
            return list(await asyncio.gather(*(asyncio.wrap_future(future) for future, _ in jobs)))
        finally:
            for future, _ in jobs:
                future.cancel()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for future, _ in (*self._urgent, *self._background):
                future.cancel()
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while job := self._next_job():
            future, compute = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(compute())
                except Exception as error:
                    future.set_exception(error)

    def _next_job(self) -> _Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._urgent or self._background)
            if self._closed:
                return None
            if self._background:
                self._passed_over += 1
                if not self._urgent or self._passed_over >= _BACKGROUND_TURN:
                    self._passed_over = 0
                    return self._background.popleft()
            return self._urgent.popleft()
