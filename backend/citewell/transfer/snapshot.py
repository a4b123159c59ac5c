"""A collection as one transaction sees it, in the archive's terms."""

import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Self
from uuid import UUID

import numpy as np
from msgspec import convert
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.business_data.notes import Notes
from citewell.business_data.policy import Grant
from citewell.core.answers import Place
from citewell.core.errors import TooLargeError
from citewell.core.notation import Notation
from citewell.db.account_tables import Group
from citewell.db.data_source_tables import DataSource, DataSourceGroup
from citewell.db.feedback_tables import WrittenAnswer
from citewell.db.index_tables import Chunk, ChunkEmbedding, IndexGeneration
from citewell.db.knowledge_tables import Collection, Document
from citewell.knowledge import index
from citewell.knowledge.audiences import group_names
from citewell.knowledge.collections import missing_collection
from citewell.transfer import layout
from citewell.transfer.layout import DocumentRecord, PassageRecord

_BATCH = 1000
_EXTENSION = re.compile(r"\.[A-Za-z0-9]{1,10}$")


@dataclass(frozen=True)
class Entry:
    """A document, with all that hangs on it."""

    document: Document
    groups: list[str]
    source: DataSource | None
    source_groups: list[str]
    written: WrittenAnswer | None

    def members(self, number: int) -> dict[str, str]:
        """By file key. Names of plain ASCII survive any tool that zips them again."""
        document = self.document
        extension = "".join(_EXTENSION.findall(document.name)).lower()
        members = {document.file_key: f"files/{number}-upload{extension}"}
        if document.live_file_key:
            members[document.live_file_key] = f"files/{number}{extension}"
        if self.source and self.source.file_key and self.source.inspected["tables"]:
            members[self.source.file_key] = f"tables/{number}.sqlite"
        return members

    def record(self, stored: dict[str, str]) -> DocumentRecord:
        """Takes those of its members that were written."""
        document, written = self.document, self.written
        live = upload = None
        if document.live_version:
            file = stored.get(document.live_file_key or "")
            live = layout.Live(document.live_version, file, document.chunk_count, document.page_count, document.warning)
        if document.version != document.live_version:
            failure = document.error if document.status == "failed" else None
            upload = layout.Upload(document.version, stored.get(document.file_key), failure)
        return DocumentRecord(
            name=document.name,
            groups=None if document.group_ids is None else self.groups,
            created_at=document.created_at,
            updated_at=document.updated_at,
            live=live,
            upload=upload,
            synced=document.origin is not None,
            data_source=self._source_record(self.source, stored) if self.source else None,
            written_answer=layout.WrittenRecord(written.questions, written.answer) if written else None,
        )

    def _source_record(self, source: DataSource, stored: dict[str, str]) -> layout.SourceRecord:
        return layout.SourceRecord(
            name=source.name,
            visibility=source.visibility,
            groups=self.source_groups,
            tables=stored.get(source.file_key or ""),
            policy=convert(source.grant, Grant | None),
            notes=convert(source.notes, Notes),
            notation=convert(source.notation or {}, Notation),
            warnings=source.warnings,
        )


@dataclass(frozen=True)
class Snapshot:
    session: AsyncSession
    collection_id: UUID
    manifest: layout.Manifest
    generation: IndexGeneration | None
    entries: list[Entry]

    @classmethod
    async def take(cls, session: AsyncSession, collection_id: UUID) -> Self:
        """The session must be of repeatable reads."""
        named = select(Collection.name, Collection.visibility, group_names(Collection.group_ids))
        if (row := (await session.execute(named.where(Collection.id == collection_id))).first()) is None:
            raise missing_collection()
        generation = await index.active_generation(session)
        manifest = layout.Manifest(
            format=layout.FORMAT,
            version=layout.VERSION,
            release=version("citewell"),
            exported_at=datetime.now(UTC).replace(microsecond=0),
            collection=layout.CollectionRecord(*row),
            embedding=layout.Space.of(generation) if generation else None,
        )
        return cls(session, collection_id, manifest, generation, await _entries(session, collection_id))

    async def passages(self) -> AsyncIterator[list[PassageRecord]]:
        numbers = {entry.document.id: number for number, entry in enumerate(self.entries)}
        columns = Chunk.id, Chunk.document_id, Chunk.heading, Chunk.page, Chunk.place, Chunk.text
        async for ids in self._chunk_ids():
            rows = {row.id: row for row in await self.session.execute(select(*columns).where(Chunk.id.in_(ids)))}
            yield [
                PassageRecord(numbers[row.document_id], row.heading, row.page, convert(row.place, Place), row.text)
                for row in map(rows.__getitem__, ids)
            ]

    async def vectors(self) -> AsyncIterator[bytes]:
        """In the order of the passages. One that has yet to be embedded gets zeros."""
        if self.generation is None:
            return
        query = select(ChunkEmbedding.chunk_id, func.halfvec_send(ChunkEmbedding.embedding))
        query = query.where(ChunkEmbedding.generation_id == self.generation.id)
        async for ids in self._chunk_ids():
            places = {chunk_id: place for place, chunk_id in enumerate(ids)}
            vectors = np.zeros((len(ids), self.generation.dimensions), layout.COMPONENT)
            for chunk_id, packed in await self.session.execute(query.where(ChunkEmbedding.chunk_id.in_(ids))):
                vectors[places[chunk_id]] = np.frombuffer(packed, ">f2", offset=4)
            yield vectors.tobytes()

    async def _chunk_ids(self) -> AsyncIterator[Sequence[int]]:
        first = func.first_value(Chunk.id).over(partition_by=Chunk.document_id, order_by=Chunk.position)
        query = select(Chunk.id).join(Document).where(Document.collection_id == self.collection_id)
        async for ids in (await self.session.stream_scalars(query.order_by(first, Chunk.position))).partitions(_BATCH):
            yield ids


async def _entries(session: AsyncSession, collection_id: UUID) -> list[Entry]:
    # In the order of their passages' ids, by which a search breaks ties.
    first_chunk = select(Chunk.id).where(Chunk.document_id == Document.id, Chunk.position == 0).scalar_subquery()
    readers = select(Group.name).join(DataSourceGroup).where(DataSourceGroup.source_id == DataSource.id)
    source_groups = func.array(readers.order_by(Group.folded_name).correlate(DataSource).scalar_subquery())
    is_written = (WrittenAnswer.document_id == Document.id) & (WrittenAnswer.sha256 == Document.sha256)
    rows = await session.execute(
        select(Document, group_names(Document.group_ids), DataSource, source_groups, WrittenAnswer)
        .select_from(Document)
        .outerjoin(DataSource, DataSource.document_id == Document.id)
        .outerjoin(WrittenAnswer, is_written)
        .where(Document.collection_id == collection_id)
        .order_by(first_chunk, Document.name)
        .limit(layout.MAX_DOCUMENTS + 1)
    )
    entries = [Entry(*row) for row in rows]
    if len(entries) > layout.MAX_DOCUMENTS:
        raise TooLargeError(
            f"An archive holds up to {layout.MAX_DOCUMENTS:,} documents. Move some to another collection, "
            "or use citewell backup."
        )
    return entries
