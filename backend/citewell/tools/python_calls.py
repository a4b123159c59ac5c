"""Calling someone else's function, sync or async, without letting it stall or end the process."""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


async def call_safely(call: Callable[[], Any]) -> Any:
    try:
        result = call() if inspect.iscoroutinefunction(call) else await _in_own_thread(call)
        return await result if inspect.isawaitable(result) else result
    except SystemExit as error:
        raise RuntimeError("The function tried to end the process.") from error


async def _in_own_thread(call: Callable[[], Any]) -> Any:
    """The pools of asyncio and AnyIO wait for their threads at exit, so one call that hangs would prevent it."""
    outcome: Future[Any] = Future()

    def work() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(call())
            except StopIteration as error:  # A future refuses it, and would never be done.
                outcome.set_exception(RuntimeError(repr(error)))
            except BaseException as error:
                outcome.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    return await asyncio.wrap_future(outcome)
