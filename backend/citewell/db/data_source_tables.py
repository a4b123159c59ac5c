"""Connected databases, and who may ask them."""

from typing import Any
from uuid import UUID

from sqlalchemy import ARRAY, ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import RandomId, Table, Timestamp
from citewell.db.knowledge_tables import Visibility


class DataSource(Table):
    """Either a database at a URL, or the tables of a document."""

    __tablename__ = "data_sources"

    id: Mapped[RandomId]
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    revision: Mapped[int] = mapped_column(default=1)
    """Rises with every change, which tells each replica that what it keeps in memory is out of date."""

    sealed_url: Mapped[str | None]
    address: Mapped[str | None]
    """The URL without its secrets."""
    can_write: Mapped[bool] = mapped_column(default=False)

    document_id: Mapped[UUID | None] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), unique=True)
    file_key: Mapped[str | None]
    notation: Mapped[dict[str, Any] | None]
    """How the admin said that the document writes dates and numbers."""
    warnings: Mapped[list[str]] = mapped_column(ARRAY(Text), default=list)

    inspected: Mapped[dict[str, Any]]
    """The whole schema, hidden parts too."""
    grant: Mapped[dict[str, Any] | None]
    visibility: Mapped[Visibility] = mapped_column(Text, default="private")
    notes: Mapped[dict[str, Any]] = mapped_column(default=dict)

    created_at: Mapped[Timestamp]
    refreshed_at: Mapped[Timestamp]


class DataSourceGroup(Table):
    __tablename__ = "data_source_groups"

    source_id: Mapped[UUID] = mapped_column(ForeignKey("data_sources.id", ondelete="CASCADE"), primary_key=True)
    group_id: Mapped[UUID] = mapped_column(ForeignKey("groups.id", ondelete="CASCADE"), primary_key=True, index=True)
