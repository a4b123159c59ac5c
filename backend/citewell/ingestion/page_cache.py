"""Page images for the viewer: a few drawn at once, a short queue, and the latest kept."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from citewell.core.errors import NotFoundError, RateLimitedError
from citewell.files.store import FileStore
from citewell.ingestion.pages import Pages, RenderedPage
from citewell.knowledge.originals import Original

MAX_WAITING = 16
_CACHE_BYTES = 32 * 2**20
_RETRY_SECONDS = 5
_DRAWN = {".pdf", ".png", ".jpg", ".jpeg"}

_Key = tuple[str, int, str]


def drawn_pages(original: Original) -> int:
    """0 for a format that is shown as text only."""
    return (original.page_count or 1) if PurePosixPath(original.name).suffix.lower() in _DRAWN else 0


class PageCache:
    def __init__(self, files: FileStore) -> None:
        self._files = files
        self._pages = Pages()
        # Guests queue apart, so that no crowd of them keeps a signed-in reader waiting.
        self._guests, self._users = _Queue(at_once=1), _Queue(at_once=2)
        self._kept: OrderedDict[_Key, RenderedPage] = OrderedDict()

    async def page(self, original: Original, number: int, quote: str, *, for_guest: bool) -> RenderedPage:
        """Takes an `Original`, which only the access filter gives out, so a kept page is never a way round it."""
        if not 1 <= number <= drawn_pages(original):
            raise NotFoundError(f"{original.name} has no page {number} to show. Open its text instead.")
        # Each version of a document has a file key of its own.
        key = original.file_key, number, quote
        if key not in self._kept:
            async with (self._guests if for_guest else self._users).turn():
                if key not in self._kept:
                    self._keep(key, await self._draw(original, number, quote))
        self._kept.move_to_end(key)
        return self._kept[key]

    async def close(self) -> None:
        await self._pages.close()

    async def _draw(self, original: Original, number: int, quote: str) -> RenderedPage:
        with TemporaryDirectory(prefix="citewell-view-", ignore_cleanup_errors=True) as folder:
            await self._files.download(original.file_key, file := Path(folder, "original"))
            return await self._pages.render(original.name, file, number, quote)

    def _keep(self, key: _Key, page: RenderedPage) -> None:
        size = len(page.image) + sum(len(kept.image) for kept in self._kept.values())
        while self._kept and size > _CACHE_BYTES:
            size -= len(self._kept.popitem(last=False)[1].image)
        self._kept[key] = page


class _Queue:
    def __init__(self, *, at_once: int) -> None:
        self._turns = asyncio.Semaphore(at_once)
        self._room = at_once + MAX_WAITING

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if not self._room:
            raise RateLimitedError(
                "Too many pages are being drawn. Try again in a moment, or switch to the text.",
                retry_after=_RETRY_SECONDS,
            )
        self._room -= 1
        try:
            async with self._turns:
                yield
        finally:
            self._room += 1
