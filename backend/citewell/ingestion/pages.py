"""Page images with a quote's place on them, and the text of a single image. The work is a parser process's."""

import asyncio
import hashlib
import shutil
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.parser_messages import IMAGE_FILE, UPLOAD_FILE
from citewell.ingestion.parsers import Limits, ParserCrashedError, Parsers
from citewell.ingestion.pdf.quotes import quote_boxes
from citewell.ingestion.pdf.words import Box, Word

_AT_ONCE = 2
_PAGES_REMEMBERED = 64
_LIMITS = Limits(cpu_seconds=30, cpu_seconds_per_megabyte=1, idle_seconds=60)


@dataclass(frozen=True)
class RenderedPage:
    image: bytes
    media_type: str
    width: int
    height: int
    boxes: list[Box]
    """As shares of the image's width and height. Empty if the quote is not on the page."""


class Pages:
    def __init__(self) -> None:
        self._parsers = Parsers(_LIMITS)
        self._turns = asyncio.Semaphore(_AT_ONCE)
        # Recognising a scan takes seconds, and an answer often cites one page several times.
        self._words: OrderedDict[tuple[bytes, int], list[Word]] = OrderedDict()

    async def render(self, name: str, content: bytes | Path, page: int, quote: str = "") -> RenderedPage:
        """For a PDF, or an image, which is its own page 1. Raises NotFoundError for a page that the file lacks."""
        async with self._folder(name, content) as folder:
            key = await asyncio.to_thread(_digest, folder / UPLOAD_FILE), page
            words = self._words.get(key)
            rendered = await self._parsers.render(name, folder, page, with_words=bool(quote) and words is None)
            image = await asyncio.to_thread((folder / IMAGE_FILE).read_bytes)
        boxes = []
        if quote:
            words = self._words[key] = words or rendered.words
            self._words.move_to_end(key)
            if len(self._words) > _PAGES_REMEMBERED:
                self._words.popitem(last=False)
            found = await asyncio.to_thread(quote_boxes, words, quote)
            boxes = [_as_shares(box, rendered.width, rendered.height) for box in found]
        return RenderedPage(image, "image/jpeg", rendered.width, rendered.height, boxes)

    async def read_image(self, name: str, content: bytes) -> str:
        """The text in a PNG, JPEG or WebP image, in reading order; empty if there is none."""
        async with self._folder(name, content) as folder:
            return await self._parsers.recognise(name, folder)

    async def close(self) -> None:
        await self._parsers.close()

    @asynccontextmanager
    async def _folder(self, name: str, content: bytes | Path) -> AsyncIterator[Path]:
        async with self._turns:
            with TemporaryDirectory(prefix="citewell-page-", ignore_cleanup_errors=True) as folder:
                await asyncio.to_thread(_put, content, Path(folder, UPLOAD_FILE))
                try:
                    yield Path(folder)
                except ParserCrashedError as error:
                    raise UnreadableDocumentError(f"{name} cannot be shown. Open the original instead.") from error


def _put(content: bytes | Path, target: Path) -> None:
    if isinstance(content, Path):
        shutil.copyfile(content, target)
    else:
        target.write_bytes(content)


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _as_shares(box: Box, width: int, height: int) -> Box:
    left, top, right, bottom = (
        round(min(1.0, max(0.0, edge / side)), 4) for edge, side in zip(box, (width, height) * 2, strict=True)
    )
    return left, top, right, bottom
