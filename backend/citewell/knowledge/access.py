"""The one access filter. Every read of documents or chunks has it inside its SQL."""

from dataclasses import dataclass
from typing import Self
from uuid import UUID

from sqlalchemy import Select, select

from citewell.core.text import storable
from citewell.db.knowledge_tables import Collection, Document


@dataclass(frozen=True)
class AccessScope:
    sees_private: bool = False
    collections: tuple[str, ...] | None = None
    """Names that the asker narrowed the search to."""

    def narrowed_to(self, collections: list[str] | None) -> Self:
        return type(self)(self.sees_private, tuple(storable(name) for name in collections) if collections else None)

    def collection_ids(self) -> Select[UUID]:
        visible = select(Collection.id).correlate(None)
        if not self.sees_private:
            visible = visible.where(Collection.visibility == "public")
        if self.collections is not None:
            visible = visible.where(Collection.name.in_(self.collections))
        return visible

    def document_ids(self) -> Select[UUID]:
        return select(Document.id).where(Document.collection_id.in_(self.collection_ids())).correlate(None)
