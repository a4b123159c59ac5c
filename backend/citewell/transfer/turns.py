"""Each transfer holds database connections, or room on disk, for minutes."""

from collections.abc import Iterator
from contextlib import contextmanager

from citewell.core.errors import BusyError

AT_ONCE = 2
_RETRY_SECONDS = 30


class Turns:
    def __init__(self, what: str) -> None:
        self._what = what
        self._taken = 0

    @contextmanager
    def take(self) -> Iterator[None]:
        if self._taken >= AT_ONCE:
            message = f"{AT_ONCE} {self._what} are under way already. Try again when one has ended."
            raise BusyError(message, retry_after=_RETRY_SECONDS)
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1
