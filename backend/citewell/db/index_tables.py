"""The search index: chunks, their vectors, and the postings that BM25 needs."""

from typing import Any, Literal
from uuid import UUID

import msgspec
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import BigInteger, ForeignKey, Identity, Index, Text, UniqueConstraint, Uuid, text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, TSVECTOR
from sqlalchemy.orm import Mapped, mapped_column

from citewell.core.answers import Place
from citewell.db.base import Table, Timestamp
from citewell.db.model_tables import ChoiceColumns

GenerationStatus = Literal["building", "active", "retired"]

# Totals of the corpus, counted beside the terms under keys that no text can produce.
ALL_CHUNKS = "#chunks"
ALL_TERMS = "#length"


class IndexGeneration(ChoiceColumns, Table):
    """One embedding model's vectors. Only the active generation is searched, so two spaces never mix."""

    __tablename__ = "index_generations"
    __table_args__ = (Index(None, "status", unique=True, postgresql_where=text("status = 'active'")),)

    id: Mapped[int] = mapped_column(Identity(), primary_key=True)
    dimensions: Mapped[int]
    status: Mapped[GenerationStatus] = mapped_column(Text)
    error: Mapped[str | None]
    """Why building it has paused."""
    created_at: Mapped[Timestamp]


class Chunk(Table):
    """A new version of a document gets new rows, so an id always means the same text."""

    __tablename__ = "chunks"
    __table_args__ = (UniqueConstraint("document_id", "position"),)

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    document_id: Mapped[UUID] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"))
    position: Mapped[int]
    heading: Mapped[list[str]] = mapped_column(ARRAY(Text))
    page: Mapped[int | None]
    place: Mapped[dict[str, Any]] = mapped_column(JSONB, server_default="{}")
    """The fields of `location` that are set."""
    text: Mapped[str]
    content_hash: Mapped[str]
    terms: Mapped[str] = mapped_column(TSVECTOR, deferred=True)
    """A term has as many positions as occurrences; the positions themselves mean nothing."""
    length: Mapped[int]
    """How many plain terms, repeats included."""

    @property
    def location(self) -> Place:
        return msgspec.convert(self.place, Place)


class ChunkEmbedding(Table):
    __tablename__ = "chunk_embeddings"

    chunk_id: Mapped[int] = mapped_column(BigInteger, ForeignKey("chunks.id", ondelete="CASCADE"), primary_key=True)
    generation_id: Mapped[int] = mapped_column(ForeignKey("index_generations.id", ondelete="CASCADE"), primary_key=True)
    embedding: Mapped[list[float]] = mapped_column(HALFVEC())


class _TermColumns:
    """A term's chunks among those that have the same readers and nearby ids."""

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    term: Mapped[str] = mapped_column(Text(collation="C"))
    collection_id: Mapped[UUID]
    group_ids: Mapped[list[UUID] | None] = mapped_column(ARRAY(Uuid))
    block: Mapped[int] = mapped_column(BigInteger)
    """Chunk ids divided by 2,048, so that a write never touches a long list."""
    count: Mapped[int] = mapped_column(BigInteger)
    postings: Mapped[bytes]
    """Eight bytes a chunk: five of its id, one of how often it holds the term, and two of its length."""


class TermCount(_TermColumns, Table):
    """The chunks that hold a term are those of all its rows here, with the term's changes."""

    __tablename__ = "term_counts"
    __table_args__ = (Index(None, "term", "block"),)


class TermCountChange(_TermColumns, Table):
    """Appended by triggers, so writers never wait for one another. A negative count removes its postings."""

    __tablename__ = "term_count_changes"
    __table_args__ = (Index(None, "term", "block"),)
