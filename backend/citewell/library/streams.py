"""One stream for sync and async code alike."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from typing import Generic, TypeVar

from anyio.from_thread import start_blocking_portal

Item = TypeVar("Item")


class Stream(Generic[Item]):
    """Read it once, with `for` or `async for`. The work begins then, and leaving the loop ends it."""

    def __init__(self, begin: Callable[[], AsyncGenerator[Item, None]]) -> None:
        self._unread = [begin]

    def __aiter__(self) -> AsyncIterator[Item]:
        return self._begin()

    def __iter__(self) -> Iterator[Item]:
        items = self._begin()

        async def take() -> list[Item]:
            async for item in items:
                return [item]
            return []

        with start_blocking_portal() as portal:
            while taken := portal.call(take):
                yield from taken

    def _begin(self) -> AsyncGenerator[Item, None]:
        if not self._unread:
            raise RuntimeError("This stream has been read. Ask again for a new one.")
        return self._unread.pop()()
