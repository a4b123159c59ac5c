"""The one access filter. Every read of documents or chunks has it inside its SQL."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self
from uuid import UUID

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    CompoundSelect,
    Select,
    SQLColumnExpression,
    Uuid,
    false,
    literal,
    or_,
    select,
    true,
    union_all,
)

from citewell.core.text import storable
from citewell.db.base import among
from citewell.db.knowledge_tables import Collection, DeletedDocument, Document, Visibility

GroupIds = SQLColumnExpression[list[UUID]] | SQLColumnExpression[list[UUID] | None]


@dataclass(frozen=True)
class Grant:
    """All that can be reached through a widget, whoever asks."""

    collections: tuple[UUID, ...] = ()
    data_sources: tuple[UUID, ...] = ()
    tools: tuple[str, ...] = ()


@dataclass(frozen=True)
class AccessScope:
    """A guest's, unless told otherwise."""

    sees_private: bool = False
    is_signed_in: bool = False
    group_ids: tuple[UUID, ...] = ()
    edits: tuple[UUID, ...] = ()
    """Collections that are open in full, whatever they and their documents say."""
    is_managing: bool = False
    collections: tuple[str, ...] | None = None
    """Names that the asker narrowed the search to."""
    grant: Grant | None = None
    upload_id: UUID | None = None
    """The files of the run that is asking, which are no documents and which no other scope shows."""

    @classmethod
    def of(cls, *, is_admin: bool, is_signed_in: bool, group_ids: Iterable[UUID], edits: Iterable[UUID]) -> Self:
        return cls(is_admin, is_signed_in, tuple(group_ids), tuple(edits))

    def narrowed_to(self, collections: list[str] | None) -> Self:
        return replace(self, collections=tuple(storable(name) for name in collections) if collections else None)

    def managed(self) -> Self:
        """Only what may be changed: everything for an admin, and an editor's own collections."""
        return replace(self, is_managing=True)

    def collection_ids(self) -> Select[UUID]:
        """For naming collections only: one that is open can still hold documents that are not."""
        is_open = self._is_open(Collection.id, self._reads(Collection.visibility, Collection.group_ids))
        return select(Collection.id).where(is_open, self._is_asked_for()).correlate(None)

    def document_ids(self) -> Select[UUID]:
        return select(Document.id).where(self.shows_document()).correlate(None)

    def shows_document(self) -> ColumnElement[bool]:
        """For a statement that reads the documents table anyway."""
        return self.shows(Document.collection_id, Document.group_ids)

    def shows(self, collection_id: SQLColumnExpression[UUID], narrowing: GroupIds) -> ColumnElement[bool]:
        """For rows that carry their documents' collection and groups."""
        return collection_id.in_(self.collection_ids()) & self._is_open(collection_id, self._passes(narrowing))

    def closed_ids(self) -> CompoundSelect[UUID]:
        """Documents that the reader may not see, and deleted ones whose last audience they are not part of."""
        gone = DeletedDocument
        reads = self._reads(gone.visibility, gone.collection_group_ids) & self._passes(gone.group_ids)
        return union_all(
            select(Document.id).where(~self.shows_document()).correlate(None),
            select(gone.id).where(~self._is_open(gone.collection_id, reads)).correlate(None),
        )

    def admits(
        self, visibility: SQLColumnExpression[Visibility], is_in_group: ColumnElement[bool]
    ) -> ColumnElement[bool]:
        """What a visibility means, for collections and data sources alike."""
        return or_(visibility != "private", is_in_group) if self.is_signed_in else visibility == "public"

    def _is_open(self, collection_id: SQLColumnExpression[UUID], reads: ColumnElement[bool]) -> ColumnElement[bool]:
        if self.grant:
            return among(collection_id, self.grant.collections) & reads
        if self.sees_private:
            return true()
        edits = among(collection_id, self.edits) if self.edits else false()
        return edits if self.is_managing else or_(edits, reads)

    def _reads(self, visibility: SQLColumnExpression[Visibility], group_ids: GroupIds) -> ColumnElement[bool]:
        return self.admits(visibility, self._is_in(group_ids))

    def _passes(self, narrowing: GroupIds) -> ColumnElement[bool]:
        return or_(narrowing.is_(None), self._is_in(narrowing))

    def _is_in(self, group_ids: GroupIds) -> ColumnElement[bool]:
        return group_ids.bool_op("&&")(literal(list(self.group_ids), ARRAY(Uuid))) if self.group_ids else false()

    def _is_asked_for(self) -> ColumnElement[bool]:
        return true() if self.collections is None else Collection.name.in_(self.collections)


EVERYTHING = AccessScope(sees_private=True)
