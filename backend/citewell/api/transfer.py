"""Exporting and importing a collection."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from tempfile import TemporaryFile
from uuid import UUID

from litestar import Controller, get, post
from litestar.background_tasks import BackgroundTask
from litestar.params import FromPath, FromQuery
from litestar.response import Stream

from citewell.api.access import ADMINS, AnyRequest
from citewell.api.audit_notes import audit_note
from citewell.api.dependencies import TheBackend
from citewell.api.viewer import attachment
from citewell.core.errors import TooLargeError
from citewell.transfer.exporting import Send
from citewell.transfer.report import ImportReport

MAX_ARCHIVE_BYTES = 2 * 2**30

_ZIP = "application/zip"
_STALLED_SECONDS = 120


class TransferController(Controller):
    path = "/admin/knowledge/collections"
    tags = ("Knowledge",)
    opt = ADMINS

    @get("/{id:uuid}/export", media_type=_ZIP, operation_id="exportCollection", audited=True)
    async def export(self, backend: TheBackend, id: FromPath[UUID]) -> Stream:
        """A ZIP file of the collection as it stands: documents, their files, passages and vectors."""
        name = (await backend.exporter.name_of(id)).replace("/", "-")
        headers = {"Content-Disposition": attachment(f"{name}.citewell.zip"), "X-Accel-Buffering": "no"}
        download = _Download(partial(backend.exporter.export, id))
        first = await download.next_piece()
        return Stream(download.pieces(first), media_type=_ZIP, headers=headers, background=BackgroundTask(download.end))

    @post("/import", request_max_body_size=None, operation_id="importCollection")
    async def take_in(
        self,
        backend: TheBackend,
        request: AnyRequest,
        name: FromQuery[str | None] = None,
        private: FromQuery[bool] = False,
    ) -> ImportReport:
        """The body is an exported collection's ZIP file, of up to 2 GB. With `private`, only admins can read it."""
        _check_size(request.content_length or 0)
        with backend.importer.turns.take(), TemporaryFile(prefix="citewell-") as file:
            async for piece in request.stream():
                _check_size(file.tell() + len(piece))
                await asyncio.to_thread(file.write, piece)
            file.flush()
            report = await backend.importer.take_in(file, "The file", name=name, private=private)
        audit_note(request).detail = report.for_audit()
        return report


def _check_size(size: int) -> None:
    if size > MAX_ARCHIVE_BYTES:
        raise TooLargeError("The file is larger than 2 GB. Copy it to the server, and run citewell import there.")


class _Download:
    """Written by a task of its own, which gives up its snapshot when the client leaves or stalls."""

    def __init__(self, write: Callable[[Send], Awaitable[object]]) -> None:
        self._pieces: asyncio.Queue[bytes] = asyncio.Queue()
        self._room = asyncio.Semaphore(2)
        self._writing = asyncio.ensure_future(write(self._send))
        self._writing.add_done_callback(lambda _: self._pieces.put_nowait(b""))

    async def _send(self, piece: bytes) -> None:
        async with asyncio.timeout(_STALLED_SECONDS):
            await self._room.acquire()
        self._pieces.put_nowait(piece)

    async def next_piece(self) -> bytes:
        """Empty at the end."""
        if not (piece := await self._pieces.get()):
            self._writing.result()
        self._room.release()
        return piece

    async def pieces(self, piece: bytes) -> AsyncIterator[bytes]:
        while piece:
            yield piece
            piece = await self.next_piece()

    async def end(self) -> None:
        self._writing.cancel()
