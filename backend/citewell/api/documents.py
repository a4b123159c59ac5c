"""Managing documents."""

from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from litestar import Controller, delete, get, post
from litestar.datastructures import UploadFile
from litestar.params import FromPath, FromQuery, JSONBody, MultipartBody
from msgspec import Meta

from citewell.api.access import ADMINS
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.core.shapes import Page, Shape
from citewell.db.knowledge_tables import DocumentStatus
from citewell.ingestion.formats import EXTENSIONS, check_format
from citewell.knowledge.catalog import ChunkInfo, DocumentInfo
from citewell.knowledge.documents import MAX_FILE_BYTES
from citewell.knowledge.names import document_name

_ROOM_FOR_THE_FORM = 64 * 1024


@dataclass
class Upload:
    file: UploadFile
    collection: str


class Formats(Shape, frozen=True):
    extensions: list[str]
    max_bytes: int


class Selection(Shape, frozen=True):
    ids: Annotated[list[UUID], Meta(max_length=10_000)]


class Move(Selection, frozen=True):
    collection: str


class Affected(Shape, frozen=True):
    count: int


class DocumentController(Controller):
    path = "/admin/knowledge"
    tags = ("Knowledge",)
    opt = ADMINS

    @get("/formats", operation_id="getFormats")
    async def formats(self) -> Formats:
        return Formats(list(EXTENSIONS), MAX_FILE_BYTES)

    @post("/documents", request_max_body_size=MAX_FILE_BYTES + _ROOM_FOR_THE_FORM, operation_id="uploadDocument")
    async def upload(self, backend: TheBackend, data: MultipartBody[Upload]) -> DocumentInfo:
        """The same name again is a new version. The file is read in the background."""
        name = document_name(data.file.filename)
        check_format(name)
        return await backend.documents.add(data.collection, name, await data.file.read())

    @get("/documents", operation_id="listDocuments")
    async def page(
        self,
        backend: TheBackend,
        caller: TheCaller,
        window: TheWindow,
        collection: FromQuery[str | None] = None,
        status: FromQuery[DocumentStatus | None] = None,
        search: FromQuery[str | None] = None,
    ) -> Page[DocumentInfo]:
        scope = caller.scope.narrowed_to([collection] if collection else None)
        return await backend.catalog.documents(scope, window, status=status, search=search)

    @get("/documents/{id:uuid}", operation_id="getDocument")
    async def one(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> DocumentInfo:
        return await backend.catalog.document(caller.scope, id)

    @get("/documents/{id:uuid}/chunks", operation_id="listChunks")
    async def chunks(
        self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID], window: TheWindow
    ) -> Page[ChunkInfo]:
        return await backend.catalog.chunks(caller.scope, id, window)

    @delete("/documents/{id:uuid}", operation_id="deleteDocument")
    async def remove(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        await backend.documents.delete(id)

    @post("/documents/delete", status_code=200, operation_id="deleteDocuments")
    async def remove_all(self, backend: TheBackend, data: JSONBody[Selection]) -> Affected:
        return Affected(await backend.documents.delete_all(data.ids))

    @post("/documents/move", status_code=200, operation_id="moveDocuments")
    async def move(self, backend: TheBackend, data: JSONBody[Move]) -> Affected:
        """If a name is taken there, nothing is moved."""
        return Affected(await backend.documents.move(data.ids, data.collection))

    @post("/documents/retry", status_code=200, operation_id="retryDocuments")
    async def retry(self, backend: TheBackend, data: JSONBody[Selection]) -> Affected:
        """Those that have not failed are left alone."""
        return Affected(await backend.documents.retry(data.ids))
