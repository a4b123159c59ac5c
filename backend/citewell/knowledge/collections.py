"""Collections: named sets of documents that share one audience."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import Select, delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.groups import ensure_groups
from citewell.core.errors import ConflictError, NotFoundError
from citewell.core.shapes import Page, Shape
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Collection, Document, Visibility
from citewell.db.paging import Window, fetch_page
from citewell.knowledge.access import EVERYTHING, AccessScope
from citewell.knowledge.audiences import check_audience, group_names
from citewell.knowledge.documents import Documents
from citewell.knowledge.names import collection_name


class CollectionInfo(Shape, frozen=True):
    id: UUID
    name: str
    visibility: Visibility
    document_count: int
    groups: list[str]
    """Who reads a private collection, besides admins and its editors."""


class Collections:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database = database
        self._documents = documents

    async def create(self, name: str, visibility: Visibility, groups: Sequence[str] = ()) -> CollectionInfo:
        name = collection_name(name)
        check_audience(visibility, groups)
        async with self._database.begin() as session:
            group_ids = await ensure_groups(session, groups)
            row = insert(Collection).values(name=name, visibility=visibility, group_ids=group_ids)
            collection_id = await session.scalar(row.on_conflict_do_nothing().returning(Collection.id))
            if collection_id is None:
                raise name_taken(name)
            return await _one(session, collection_id)

    async def page(self, scope: AccessScope, window: Window) -> Page[CollectionInfo]:
        query = _described(scope)
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query.order_by(func.lower(Collection.name), Collection.id), window)
        return Page([CollectionInfo(*row) for row in rows], total)

    async def change(
        self, collection_id: UUID, *, name: str | None, visibility: Visibility | None, groups: Sequence[str] | None
    ) -> CollectionInfo:
        """Naming groups and no visibility makes it private."""
        try:
            async with self._database.begin() as session:
                collection = await session.get(Collection, collection_id, with_for_update={"key_share": True})
                if collection is None:
                    raise missing_collection()
                collection.name = collection.name if name is None else collection_name(name)
                collection.visibility = visibility or ("private" if groups else collection.visibility)
                check_audience(collection.visibility, groups or ())
                if groups is not None or collection.visibility != "private":
                    collection.group_ids = await ensure_groups(session, groups or ())
                return await _one(session, collection_id)
        except IntegrityError as error:
            raise name_taken(name or "") from error

    async def delete(self, collection_id: UUID) -> None:
        async with self._database.begin() as session:
            # The lock keeps uploads out until the collection has gone.
            if await session.get(Collection, collection_id, with_for_update=True) is None:
                raise missing_collection()
            await self._documents.delete_where(session, Document.collection_id == collection_id)
            await session.execute(delete(Collection).where(Collection.id == collection_id))


def _described(scope: AccessScope) -> Select[UUID, str, Visibility, int, list[str]]:
    documents = select(func.count()).where(Document.collection_id == Collection.id, scope.shows_document())
    groups = group_names(Collection.group_ids)
    described = select(Collection.id, Collection.name, Collection.visibility, documents.scalar_subquery(), groups)
    return described.where(Collection.id.in_(scope.collection_ids()))


async def _one(session: AsyncSession, collection_id: UUID) -> CollectionInfo:
    return CollectionInfo(*(await session.execute(_described(EVERYTHING).where(Collection.id == collection_id))).one())


def missing_collection() -> NotFoundError:
    return NotFoundError("That collection does not exist. It may have been deleted.")


def name_taken(name: str) -> ConflictError:
    return ConflictError(f"There is already a collection named “{name}”. Choose another name.")
