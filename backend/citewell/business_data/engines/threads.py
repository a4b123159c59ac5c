"""Blocking drivers, made cancellable."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")


async def in_thread(work: Callable[[], Result], *, stop: Callable[[], None]) -> Result:
    # Not the loop's own pool, which slow queries would take from everything else.
    threads = ThreadPoolExecutor(2, thread_name_prefix="data-source")
    try:
        return await asyncio.wrap_future(threads.submit(work))
    except asyncio.CancelledError:
        threads.submit(stop)
        raise
    finally:
        threads.shutdown(wait=False)
