"""A few files at a time, since each request to a bucket is mostly waiting."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")

_AT_ONCE = 8


async def in_turns(work: Callable[[Item], Awaitable[None]], items: Iterable[Item]) -> None:
    """The first failure stops the rest, and is raised once they have stopped."""
    waiting = iter(items)

    async def take_turns() -> None:
        for item in waiting:
            await work(item)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(_AT_ONCE):
                group.create_task(take_turns())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from failures.exceptions[0].__cause__
