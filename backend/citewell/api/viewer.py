"""Reading a document: its pages, its text and the file itself."""

import re
from base64 import b64encode
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import quote as percent_encoded
from uuid import UUID

from litestar import Controller, get, post
from litestar.params import FromPath, JSONBody, PathParameter, QueryParameter
from litestar.response import Stream
from msgspec import Meta

from citewell.accounts.rate_limits import subscriber
from citewell.api.access import GUESTS, AnyRequest, client_address
from citewell.api.backend import Backend
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.core.shapes import Page, Shape
from citewell.ingestion.page_cache import drawn_pages
from citewell.knowledge.catalog import ChunkInfo
from citewell.knowledge.originals import Spot
from citewell.runs.callers import Caller

GUEST_VIEWS_PER_MINUTE = 240
GUEST_DOWNLOADS_PER_MINUTE = 30

_BYTES = "application/octet-stream"
# Some browsers decode a percent sign in the plain name.
_NOT_PLAIN = re.compile(r'[^ -~]|["\\%;]')

Quote = Annotated[str, Meta(min_length=1, max_length=4000)]
Version = Annotated[int, QueryParameter(ge=1, le=2**31 - 1)]
PageNumber = Annotated[int, PathParameter(ge=1, le=1_000_000)]


class Cited(Shape, frozen=True):
    chunk_id: Annotated[int, Meta(ge=0, le=2**53)]
    quote: Quote


class Opening(Shape, frozen=True):
    cited: Cited | None = None


class DocumentView(Shape, frozen=True):
    version: int
    page_count: int
    """Pages that can be drawn; 0 for a format that is shown as text only."""
    chunk_count: int
    spot: Spot | None


class PageImage(Shape, frozen=True):
    image: str
    """A data URL."""
    width: int
    height: int


class Marking(Shape, frozen=True):
    quote: Quote


class Mark(Shape, frozen=True):
    """As shares of the page image's width and height."""

    left: float
    top: float
    right: float
    bottom: float


class ViewerController(Controller):
    path = "/documents/{id:uuid}"
    tags = ("Viewer",)
    opt = GUESTS

    @post("/view", status_code=200, operation_id="viewDocument")
    async def view(
        self, backend: TheBackend, caller: TheCaller, request: AnyRequest, id: FromPath[UUID], data: JSONBody[Opening]
    ) -> DocumentView:
        """The version in service, and where a quote stands in it."""
        await _limit_views(backend, caller, request)
        original = await backend.originals.get(caller.scope, id)
        spot = None
        if cited := data.cited:
            spot = await backend.originals.find(caller.scope, id, original.version, cited.chunk_id, cited.quote)
        return DocumentView(original.version, drawn_pages(original), original.chunk_count, spot)

    @get("/text", operation_id="getDocumentText")
    async def text(
        self,
        backend: TheBackend,
        caller: TheCaller,
        request: AnyRequest,
        id: FromPath[UUID],
        version: Version,
        window: TheWindow,
    ) -> Page[ChunkInfo]:
        await _limit_views(backend, caller, request)
        return await backend.originals.text(caller.scope, id, version, window)

    @get("/pages/{page:int}", operation_id="getPageImage")
    async def image(
        self,
        backend: TheBackend,
        caller: TheCaller,
        request: AnyRequest,
        id: FromPath[UUID],
        version: Version,
        page: PageNumber,
    ) -> PageImage:
        await _limit_views(backend, caller, request)
        original = await backend.originals.get(caller.scope, id, version=version)
        drawn = await backend.pages.page(original, page, "", for_guest=caller.account is None)
        return PageImage(f"data:{drawn.media_type};base64,{b64encode(drawn.image).decode()}", drawn.width, drawn.height)

    @post("/pages/{page:int}/marks", status_code=200, operation_id="markQuote")
    async def marks(
        self,
        backend: TheBackend,
        caller: TheCaller,
        request: AnyRequest,
        id: FromPath[UUID],
        version: Version,
        page: PageNumber,
        data: JSONBody[Marking],
    ) -> list[Mark]:
        """Apart from the image, because finding a quote on a scan takes seconds."""
        await _limit_views(backend, caller, request)
        original = await backend.originals.get(caller.scope, id, version=version)
        drawn = await backend.pages.page(original, page, data.quote, for_guest=caller.account is None)
        return [Mark(*box) for box in drawn.boxes]

    @get("/download", media_type=_BYTES, operation_id="downloadDocument")
    async def download(self, backend: TheBackend, caller: TheCaller, request: AnyRequest, id: FromPath[UUID]) -> Stream:
        """The file of the version in service, byte for byte."""
        await _limit(backend, caller, request, "downloads", GUEST_DOWNLOADS_PER_MINUTE)
        original = await backend.originals.get(caller.scope, id)
        size, content = await backend.files.stream(original.file_key)
        headers = {
            "Content-Disposition": attachment(PurePosixPath(original.name).name),
            "Content-Length": str(size),
            # Should a browser show it all the same, it has no origin and runs nothing.
            "Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
            "Cross-Origin-Resource-Policy": "same-origin",
        }
        return Stream(content, media_type=_BYTES, headers=headers)


def attachment(name: str) -> str:
    return f"attachment; filename=\"{_NOT_PLAIN.sub('_', name)}\"; filename*=UTF-8''{percent_encoded(name, safe='')}"


async def _limit_views(backend: Backend, caller: Caller, request: AnyRequest) -> None:
    await _limit(backend, caller, request, "page views", GUEST_VIEWS_PER_MINUTE)


async def _limit(backend: Backend, caller: Caller, request: AnyRequest, what: str, per_minute: int) -> None:
    if caller.account is None:
        await backend.rate_limits.spend(what, subscriber(client_address(request)), per_minute=per_minute)
