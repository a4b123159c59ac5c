"""Managing documents."""

from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from litestar import Controller, delete, get, post
from litestar.datastructures import UploadFile
from litestar.params import FromPath, FromQuery, JSONBody, MultipartBody
from msgspec import Meta

from citewell.api.access import EDITORS, AnyRequest
from citewell.api.audit_notes import audit_note
from citewell.api.collections import GroupNames
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.api.overload import admit_upload, refuse_if_behind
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
    groups: GroupNames | None = None
    """Narrows it from the start. Left out, a new version keeps the narrowing that it had."""


class Formats(Shape, frozen=True):
    extensions: list[str]
    max_bytes: int


class Selection(Shape, frozen=True):
    ids: Annotated[list[UUID], Meta(max_length=10_000)]


class Move(Selection, frozen=True):
    collection: str


class Narrowing(Selection, frozen=True):
    groups: GroupNames | None
    """Null lifts the narrowing. An empty list leaves only admins and the collection's editors."""


class Affected(Shape, frozen=True):
    count: int


class DocumentController(Controller):
    path = "/admin/knowledge"
    tags = ("Knowledge",)
    opt = EDITORS

    @get("/formats", operation_id="getFormats")
    async def formats(self) -> Formats:
        return Formats(list(EXTENSIONS), MAX_FILE_BYTES)

    @post(
        "/documents",
        request_max_body_size=MAX_FILE_BYTES + _ROOM_FOR_THE_FORM,
        guards=[refuse_if_behind, admit_upload],
        operation_id="uploadDocument",
    )
    async def upload(
        self, backend: TheBackend, caller: TheCaller, request: AnyRequest, data: MultipartBody[Upload]
    ) -> DocumentInfo:
        """The same name again is a new version. The file is read in the background."""
        name = audit_note(request).target = document_name(data.file.filename)
        check_format(name)
        content = await data.file.read()
        return await backend.documents.add(data.collection, name, content, groups=data.groups, scope=caller.scope)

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
        scope = caller.scope.managed().narrowed_to([collection] if collection else None)
        return await backend.catalog.documents(scope, window, status=status, search=search)

    @get("/documents/{id:uuid}", operation_id="getDocument")
    async def one(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> DocumentInfo:
        return await backend.catalog.document(caller.scope.managed(), id)

    @get("/documents/{id:uuid}/chunks", operation_id="listChunks")
    async def chunks(
        self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID], window: TheWindow
    ) -> Page[ChunkInfo]:
        return await backend.catalog.chunks(caller.scope.managed(), id, window)

    @delete("/documents/{id:uuid}", operation_id="deleteDocument")
    async def remove(self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID]) -> None:
        await backend.documents.delete(id, caller.scope)

    @post("/documents/delete", status_code=200, operation_id="deleteDocuments")
    async def remove_all(self, backend: TheBackend, caller: TheCaller, data: JSONBody[Selection]) -> Affected:
        return Affected(await backend.documents.delete_all(data.ids, caller.scope))

    @post("/documents/move", status_code=200, operation_id="moveDocuments")
    async def move(self, backend: TheBackend, caller: TheCaller, data: JSONBody[Move]) -> Affected:
        """If a name is taken there, nothing is moved."""
        return Affected(await backend.documents.move(data.ids, data.collection, caller.scope))

    @post("/documents/narrow", status_code=200, operation_id="narrowDocuments")
    async def narrow(self, backend: TheBackend, caller: TheCaller, data: JSONBody[Narrowing]) -> Affected:
        """Of their collection's readers, only members of these groups then read them."""
        return Affected(await backend.documents.narrow(data.ids, data.groups, caller.scope))

    @post("/documents/retry", status_code=200, operation_id="retryDocuments")
    async def retry(self, backend: TheBackend, caller: TheCaller, data: JSONBody[Selection]) -> Affected:
        """Those that have not failed are left alone."""
        return Affected(await backend.documents.retry(data.ids, caller.scope))
