"""What every command does around its own work: start the services, and stop them whatever happens."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Any, TypeVar

import uvloop

from citewell.api.backend import Backend
from citewell.core.config import Config
from citewell.embedded.services import ServiceUrls, running_services
from citewell.models.local import LocalModels
from citewell.server.wiring import open_backend

Result = TypeVar("Result")

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run(config: Config, work: Callable[[Backend], Awaitable[Result]]) -> Result:
    """A signal to stop unwinds the work, and then surfaces as KeyboardInterrupt."""
    # Under nohup, a hang-up stays ignored.
    signals = [number for number in _STOP_SIGNALS if number != signal.SIGHUP or not signal.getsignal(number)]
    for number in signals:
        signal.signal(number, signal.default_int_handler)
    with running_services(config) as urls:
        try:
            return uvloop.run(_work_until_signal(config, urls, work, signals))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            # An impatient second signal must not leave the embedded servers behind.
            for number in signals:
                signal.signal(number, lambda *_: None)


async def stay(drain: Callable[[], Awaitable[None]]) -> None:
    """Until a signal. The first SIGTERM lets `drain` finish; any other signal cancels this task at once."""
    task, terminated = asyncio.current_task(), asyncio.Event()
    assert task

    def on_first() -> None:
        terminated.set()
        _cancel_on(signal.SIGTERM, task)

    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, on_first)
    await terminated.wait()
    await drain()
    # As by a signal, so that a late one cannot cut the unwinding short.
    task.cancel()
    await asyncio.Event().wait()


def _cancel_on(number: signal.Signals, task: asyncio.Task[Any]) -> None:
    asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())


async def _work_until_signal(
    config: Config, urls: ServiceUrls, work: Callable[[Backend], Awaitable[Result]], signals: list[signal.Signals]
) -> Result:
    task = asyncio.current_task()
    assert task
    for number in signals:
        _cancel_on(number, task)
    with closing(LocalModels(config.cache)) as models:
        async with open_backend(config, urls, models) as backend:
            return await work(backend)
