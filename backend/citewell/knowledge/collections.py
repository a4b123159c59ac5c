"""Collections: named sets of documents that share one visibility."""

from uuid import UUID

from sqlalchemy import Select, delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import IntegrityError

from citewell.core.errors import ConflictError, NotFoundError
from citewell.core.shapes import Page, Shape
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Collection, Document, Visibility
from citewell.db.paging import Window, fetch_page
from citewell.knowledge.access import AccessScope
from citewell.knowledge.documents import Documents
from citewell.knowledge.names import collection_name


class CollectionInfo(Shape, frozen=True):
    id: UUID
    name: str
    visibility: Visibility
    document_count: int


class Collections:
    def __init__(self, database: Database, documents: Documents) -> None:
        self._database = database
        self._documents = documents

    async def create(self, name: str, visibility: Visibility) -> CollectionInfo:
        name = collection_name(name)
        row = insert(Collection).values(name=name, visibility=visibility).on_conflict_do_nothing()
        async with self._database.begin() as session:
            collection_id = await session.scalar(row.returning(Collection.id))
        if collection_id is None:
            raise _name_taken(name)
        return CollectionInfo(collection_id, name, visibility, 0)

    async def page(self, scope: AccessScope, window: Window) -> Page[CollectionInfo]:
        query = _described().where(Collection.id.in_(scope.collection_ids()))
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query.order_by(func.lower(Collection.name), Collection.id), window)
        return Page([CollectionInfo(*row) for row in rows], total)

    async def change(self, collection_id: UUID, *, name: str | None, visibility: Visibility | None) -> CollectionInfo:
        try:
            async with self._database.begin() as session:
                collection = await session.get(Collection, collection_id, with_for_update={"key_share": True})
                if collection is None:
                    raise missing_collection()
                collection.name = collection.name if name is None else collection_name(name)
                collection.visibility = visibility or collection.visibility
                return CollectionInfo(
                    *(await session.execute(_described().where(Collection.id == collection_id))).one()
                )
        except IntegrityError as error:
            raise _name_taken(name or "") from error

    async def delete(self, collection_id: UUID) -> None:
        async with self._database.begin() as session:
            # The lock keeps uploads out until the collection has gone.
            if await session.get(Collection, collection_id, with_for_update=True) is None:
                raise missing_collection()
            await self._documents.delete_where(session, Document.collection_id == collection_id)
            await session.execute(delete(Collection).where(Collection.id == collection_id))


def _described() -> Select[UUID, str, Visibility, int]:
    document_count = select(func.count()).where(Document.collection_id == Collection.id).scalar_subquery()
    return select(Collection.id, Collection.name, Collection.visibility, document_count)


def missing_collection() -> NotFoundError:
    return NotFoundError("That collection does not exist. It may have been deleted.")


def _name_taken(name: str) -> ConflictError:
    return ConflictError(f"There is already a collection named “{name}”. Choose another name.")
