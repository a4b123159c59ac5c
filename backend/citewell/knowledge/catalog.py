"""Looking at documents and their passages."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from uuid import UUID

from sqlalchemy import ARRAY, Select, Uuid, any_, func, literal, select

from citewell.core.answers import Place
from citewell.core.errors import NotFoundError
from citewell.core.shapes import Page, Shape
from citewell.core.text import storable
from citewell.db.connection import Database
from citewell.db.index_tables import Chunk
from citewell.db.knowledge_tables import Collection, Document, DocumentStatus
from citewell.db.paging import Window, fetch_page
from citewell.knowledge.access import EVERYTHING, AccessScope
from citewell.knowledge.audiences import group_names


class DocumentInfo(Shape, frozen=True):
    id: UUID
    name: str
    collection: str
    status: DocumentStatus
    progress: float
    error: str | None
    warning: str | None
    size: int
    version: int
    searchable: bool
    """True also while a newer upload is being read, or has failed."""
    page_count: int | None
    chunk_count: int
    synced: bool
    """It came from a sync, not from an upload."""
    updated_at: datetime
    groups: list[str] | None
    """The groups that it is narrowed to. None if it is not; with an empty list only admins and editors read it."""
    awaits_vectors: bool = False
    """It was imported from another embedding model, and is found by keywords alone until it is ready."""


class ChunkInfo(Shape, frozen=True):
    id: int
    position: int
    heading: list[str]
    page: int | None
    location: Place
    text: str


class Passage(Shape, frozen=True):
    document: str
    document_id: UUID
    collection: str
    heading: list[str]
    page: int | None
    location: Place
    text: str
    before: str | None
    after: str | None


def describe(document: Document, collection: str, groups: list[str]) -> DocumentInfo:
    return DocumentInfo(
        id=document.id,
        name=document.name,
        collection=collection,
        status=document.status,
        progress=document.progress,
        awaits_vectors=document.status != "ready" and document.live_version == document.version,
        error=document.error,
        warning=document.warning,
        size=document.size,
        version=document.version,
        searchable=document.live_version is not None,
        page_count=document.page_count,
        chunk_count=document.chunk_count,
        synced=document.origin is not None,
        updated_at=document.updated_at,
        groups=None if document.group_ids is None else groups,
    )


def missing_document() -> NotFoundError:
    return NotFoundError("That document does not exist. It may have been deleted.")


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def documents(
        self,
        scope: AccessScope,
        window: Window,
        *,
        status: DocumentStatus | None = None,
        search: str | None = None,
    ) -> Page[DocumentInfo]:
        query = _visible(scope).order_by(Document.created_at.desc(), Document.id)
        if status:
            query = query.where(Document.status == status)
        if search:
            query = query.where(Document.name.icontains(storable(search), autoescape=True))
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
        return Page([describe(*row) for row in rows], total)

    async def document(self, scope: AccessScope, document_id: UUID) -> DocumentInfo:
        async with self._database.session() as session:
            row = (await session.execute(_visible(scope).where(Document.id == document_id))).first()
        if row is None:
            raise missing_document()
        return describe(*row)

    async def watch(self, ids: Sequence[UUID]) -> AsyncIterator[list[DocumentInfo]]:
        """How these documents stand, again and again, until each is ready, failed or deleted."""
        query = _visible(EVERYTHING).where(Document.id == any_(literal(list(ids), ARRAY(Uuid))))
        while True:
            async with self._database.session() as session:
                documents = [describe(*row) for row in await session.execute(query.order_by(Document.name))]
            yield documents
            if all(document.status in {"ready", "failed"} for document in documents):
                return
            await asyncio.sleep(0.2 + len(ids) / 2000)

    async def searchable_count(self, scope: AccessScope) -> int:
        query = select(func.count(Document.id)).where(scope.shows_document(), Document.live_version.is_not(None))
        async with self._database.session() as session:
            return await session.scalar(query) or 0

    async def chunks(self, scope: AccessScope, document_id: UUID, window: Window) -> Page[ChunkInfo]:
        await self.document(scope, document_id)
        query = select(Chunk).where(Chunk.document_id.in_(scope.document_ids()))
        async with self._database.session() as session:
            rows, total = await fetch_page(
                session, query.where(Chunk.document_id == document_id).order_by(Chunk.position), window
            )
        return Page(
            [
                ChunkInfo(chunk.id, chunk.position, chunk.heading, chunk.page, chunk.location, chunk.text)
                for (chunk,) in rows
            ],
            total,
        )

    async def passage(self, scope: AccessScope, chunk_id: int) -> Passage:
        query = _visible(scope).add_columns(Chunk).join(Chunk, Chunk.document_id == Document.id)
        async with self._database.session() as session:
            row = (await session.execute(query.where(Chunk.id == chunk_id))).first()
            if row is None:
                raise NotFoundError("This passage cannot be opened. Its document has changed, gone or become private.")
            document, collection, _, chunk = row
            nearby = await session.execute(
                select(Chunk.position, Chunk.text).where(
                    Chunk.document_id == document.id, Chunk.position.in_([chunk.position - 1, chunk.position + 1])
                )
            )
            texts = {row.position: row.text for row in nearby}
        before, after = texts.get(chunk.position - 1), texts.get(chunk.position + 1)
        return Passage(
            document.name, document.id, collection, chunk.heading, chunk.page, chunk.location, chunk.text, before, after
        )


def _visible(scope: AccessScope) -> Select[Document, str, list[str]]:
    return (
        select(Document, Collection.name, group_names(Document.group_ids))
        .join(Collection, Collection.id == Document.collection_id)
        .where(scope.shows_document())
    )
