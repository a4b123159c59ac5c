"""The version of a document that is in service, as a reader may see it."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import ColumnElement, Select, and_, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import NotFoundError
from citewell.core.shapes import Page, Shape
from citewell.core.text import storable
from citewell.db.connection import Database
from citewell.db.index_tables import Chunk
from citewell.db.knowledge_tables import Document
from citewell.db.paging import Window
from citewell.knowledge.access import AccessScope
from citewell.knowledge.catalog import ChunkInfo


@dataclass(frozen=True)
class Original:
    name: str
    version: int
    file_key: str
    page_count: int | None
    chunk_count: int


class Spot(Shape, frozen=True):
    """The passage that holds a quote."""

    position: int
    page: int | None


async def live_versions(session: AsyncSession, scope: AccessScope, ids: Collection[UUID]) -> dict[UUID, int]:
    rows = await session.execute(select(Document.id, Document.live_version).where(Document.id.in_(ids), _open(scope)))
    return {row.id: row.live_version for row in rows}


class Originals:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, scope: AccessScope, document_id: UUID, *, version: int | None = None) -> Original:
        query = select(
            Document.name, Document.live_version, Document.live_file_key, Document.page_count, Document.chunk_count
        ).where(Document.id == document_id, _open(scope, version))
        async with self._database.session() as session:
            row = (await session.execute(query)).first()
        if row is None:
            raise NotFoundError("This document cannot be opened. It has changed, gone or become private.")
        return Original(row.name, row.live_version, row.live_file_key, row.page_count, row.chunk_count)

    async def find(self, scope: AccessScope, document_id: UUID, version: int, chunk_id: int, quote: str) -> Spot | None:
        """The cited passage or, in a later version, the first that still holds the quote."""
        query = _chunks(scope, document_id, version)
        holding = query.where(Chunk.text.contains(storable(quote), autoescape=True)).limit(1)
        async with self._database.session() as session:
            chunk = await session.scalar(query.where(Chunk.id == chunk_id)) or await session.scalar(holding)
        return Spot(chunk.position, chunk.page) if chunk else None

    async def text(self, scope: AccessScope, document_id: UUID, version: int, window: Window) -> Page[ChunkInfo]:
        # By position and not by OFFSET, so that the end of a long sheet comes as quickly as its start.
        query = _chunks(scope, document_id, version).where(Chunk.position >= window.offset).limit(window.limit)
        async with self._database.session() as session:
            chunks = [
                ChunkInfo(chunk.id, chunk.position, chunk.heading, chunk.page, chunk.location, chunk.text)
                for chunk in await session.scalars(query)
            ]
        # Last, so that a version replaced meanwhile is reported as such and not as empty.
        return Page(chunks, (await self.get(scope, document_id, version=version)).chunk_count)


def _chunks(scope: AccessScope, document_id: UUID, version: int) -> Select[Chunk]:
    query = select(Chunk).join(Document, Document.id == Chunk.document_id)
    return query.where(Document.id == document_id, _open(scope, version)).order_by(Chunk.position)


def _open(scope: AccessScope, version: int | None = None) -> ColumnElement[bool]:
    is_live = Document.live_version.is_not(None) if version is None else Document.live_version == version
    return and_(scope.shows_document(), is_live)
