"""Collections and their documents."""

from typing import Literal
from uuid import UUID

from sqlalchemy import ARRAY, BigInteger, ForeignKey, Index, Text, UniqueConstraint, Uuid, text
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import RandomId, Table, Timestamp

Visibility = Literal["public", "signed-in", "private"]
DocumentStatus = Literal["queued", "processing", "ready", "failed"]


class Collection(Table):
    __tablename__ = "collections"

    id: Mapped[RandomId]
    name: Mapped[str] = mapped_column(unique=True)
    visibility: Mapped[Visibility] = mapped_column(Text)
    group_ids: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid), server_default="{}")
    """Who reads it while it is private."""
    created_at: Mapped[Timestamp]


class Document(Table):
    """The latest upload under a name, and beside it (`live_*`) the version that is being searched."""

    __tablename__ = "documents"
    __table_args__ = (UniqueConstraint("collection_id", "name"),)

    id: Mapped[RandomId]
    collection_id: Mapped[UUID] = mapped_column(ForeignKey("collections.id"))
    name: Mapped[str]
    group_ids: Mapped[list[UUID] | None] = mapped_column(ARRAY(Uuid))
    """Narrows its collection's readers, unless None. A deleted group's id stays, so that nothing widens."""

    version: Mapped[int] = mapped_column(default=1)
    file_key: Mapped[str]
    sha256: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    status: Mapped[DocumentStatus] = mapped_column(Text, default="queued", index=True)
    progress: Mapped[float] = mapped_column(default=0.0)
    attempts: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]

    live_version: Mapped[int | None]
    live_file_key: Mapped[str | None]
    live_sha256: Mapped[str | None]
    warning: Mapped[str | None]
    page_count: Mapped[int | None]
    chunk_count: Mapped[int] = mapped_column(default=0)

    origin: Mapped[str | None]
    """The folder or prefix that a sync took it from. None for an upload, which no sync may change."""
    origin_stamp: Mapped[str | None]

    created_at: Mapped[Timestamp]
    updated_at: Mapped[Timestamp]


class DeletedDocument(Table):
    """The last audience of a document that was not for everyone. Conversations still quote it."""

    __tablename__ = "deleted_documents"
    __table_args__ = (Index(None, "collection_id", postgresql_where=text("name IS NOT NULL")),)

    id: Mapped[UUID] = mapped_column(primary_key=True)
    collection_id: Mapped[UUID]
    visibility: Mapped[Visibility] = mapped_column(Text)
    collection_group_ids: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid))
    group_ids: Mapped[list[UUID] | None] = mapped_column(ARRAY(Uuid))
    name: Mapped[str | None]
    """Kept, like the hash, only to know a narrowed file again if a sync brings it back."""
    sha256: Mapped[str | None]
