"""The rows and files of an import."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.groups import ensure_groups, group_name
from citewell.business_data.connections import give_name
from citewell.business_data.spreadsheets import free_name
from citewell.db.account_tables import Group
from citewell.db.data_source_tables import DataSource, DataSourceGroup
from citewell.db.feedback_tables import WrittenAnswer
from citewell.db.index_tables import IndexGeneration
from citewell.db.knowledge_tables import Collection, Document
from citewell.files.store import FileStore
from citewell.jobs.queue import add_jobs
from citewell.knowledge import generations, index, postings
from citewell.knowledge.collections import name_taken
from citewell.knowledge.documents import HEAVY_FILE_BYTES, MAX_FILE_BYTES, tables_key
from citewell.transfer.finishing import EMBED_JOB, FINISH_JOB
from citewell.transfer.layout import CollectionRecord, DocumentRecord
from citewell.transfer.report import ImportReport, RenamedSource
from citewell.transfer.tables import stored_source
from citewell.transfer.unpacking import Unpacked

_BATCH = 1000
_ORIGIN = "import"
"""No source's, so a sync takes such a document over where it finds its file, and deletes none."""


class Arrival:
    _session: AsyncSession

    def __init__(self, files: FileStore, unpacked: Unpacked) -> None:
        self._files = files
        self._unpacked = unpacked
        self._archive = unpacked.archive
        self._collection_id = uuid4()
        self._groups: dict[str, UUID] = {}
        self._members: dict[str, str] = {}
        self._stored: list[str] = []
        self.file_keys = [f"documents/{uuid4()}" for document in unpacked.documents for _ in document.versions]
        self._unused_keys = iter(self.file_keys)

    async def store(self, session: AsyncSession, collection: CollectionRecord, fitting: list[int]) -> ImportReport:
        self._session = session
        try:
            return await self._store(collection, fitting)
        except BaseException:
            # A job does the same, but after a command there may be no worker for a long time.
            with suppress(Exception):
                for key in self._stored:
                    await self._files.delete(key)
            raise

    async def _store(self, collection: CollectionRecord, fitting: list[int]) -> ImportReport:
        records = self._unpacked.documents
        known_groups, new_groups = await self._add_groups(collection.groups)
        await self._add_collection(collection)
        documents = [self._document(record) for record in records]
        self._session.add_all(documents)
        await self._session.flush()
        fitting = await self._held(fitting)
        lacking = await self._add_passages(documents, fitting)
        for name, key in self._members.items():
            self._stored.append(key)
            await self._files.put(key, await asyncio.to_thread(self._archive.read, name, MAX_FILE_BYTES))
        renamed = await self._add_attachments(documents)
        await postings.settle(self._session)

        # Only now, so that a long import keeps no change of model waiting. No switch needs a row that this holds.
        await generations.hold_off_switch(self._session)
        active = await index.active_generation(self._session)
        if not (active and active.id in fitting):
            lacking = [record.passages for record in records]
        await self._enqueue(documents, lacking)
        embedding = self._unpacked.manifest.embedding
        return ImportReport(
            id=self._collection_id,
            name=collection.name,
            visibility=collection.visibility,
            groups=collection.groups,
            documents=len(records),
            passages=self._unpacked.passage_count,
            passages_to_embed=sum(lacking),
            archive_model=embedding.model if embedding else None,
            model=active.model if active else None,
            narrowed=sum(record.groups is not None for record in records),
            known_groups=known_groups,
            new_groups=new_groups,
            unread=sum(record.upload.failure is None for record in records if record.upload),
            failed=sum(document.status == "failed" for document in documents),
            without_file=sum(not all(version.file for version in record.versions) for record in records),
            synced=sum(record.synced for record in records),
            data_sources=sum(record.data_source is not None for record in records),
            renamed_sources=renamed,
        )

    async def _add_groups(self, readers: Sequence[str]) -> tuple[list[str], list[str]]:
        """Gives those that were here already, and those that it made."""
        names = sorted(self._unpacked.groups(readers), key=str.casefold)
        named = select(Group.folded_name, Group.id).where(Group.folded_name.in_(list(map(str.casefold, names))))
        before = set(await self._session.scalars(named))
        for start in range(0, len(names), _BATCH):
            await ensure_groups(self._session, names[start : start + _BATCH])
        self._groups = dict((await self._session.execute(named)).all())
        known = [name for name in names if name.casefold() in before]
        return known, [name for name in names if name.casefold() not in before]

    def _group_ids(self, names: Sequence[str]) -> list[UUID]:
        return list(dict.fromkeys(self._groups[group_name(name).casefold()] for name in names))

    async def _add_collection(self, collection: CollectionRecord) -> None:
        row = insert(Collection).values(
            id=self._collection_id,
            name=collection.name,
            visibility=collection.visibility,
            group_ids=self._group_ids(collection.groups),
        )
        if not await self._session.scalar(row.on_conflict_do_nothing().returning(Collection.id)):
            raise name_taken(collection.name)

    def _document(self, record: DocumentRecord) -> Document:
        document = Document(
            id=uuid4(),
            collection_id=self._collection_id,
            name=record.name,
            group_ids=None if record.groups is None else self._group_ids(record.groups),
            origin=_ORIGIN if record.synced else None,
            created_at=record.created_at,
            updated_at=record.updated_at,
        )
        if live := record.live:
            self._give_file(document, live.version, live.file)
            document.live_version, document.live_file_key = live.version, document.file_key
            document.live_sha256, document.warning = document.sha256, live.warning
            document.page_count, document.chunk_count = live.page_count, live.passages
            document.status, document.progress = "ready", 1.0
        if upload := record.upload:
            self._give_file(document, upload.version, upload.file)
            document.status = "queued" if upload.failure is None else "failed"
            document.progress, document.error = 0.0, upload.failure
        return document

    def _give_file(self, document: Document, version: int, member: str | None) -> None:
        """A lost file gets no checksum, so that uploading it again mends the document."""
        document.version, document.file_key = version, next(self._unused_keys)
        document.sha256, document.size = "", 0
        if member:
            self._members[member] = document.file_key
            document.sha256, document.size = self._archive.checksums[member], self._archive.sizes[member]

    async def _held(self, generation_ids: list[int]) -> list[int]:
        """Those that are still there. None of them can now be dropped before the commit."""
        query = select(IndexGeneration.id).where(IndexGeneration.id.in_(generation_ids))
        return list(await self._session.scalars(query.with_for_update(read=True, key_share=True)))

    async def _add_passages(self, documents: list[Document], generation_ids: list[int]) -> list[int]:
        """Gives, for each document, how many of its passages came without a vector."""
        lacking = [0] * len(documents)
        batches = self._unpacked.batches(_BATCH)
        while batch := await asyncio.to_thread(next, batches, None):
            ids = await index.new_chunk_ids(self._session, len(batch.vectors))
            unused, has_vector, stretches = iter(ids), iter(batch.has_vector), []
            for stretch in batch.stretches:
                own_ids = list(islice(unused, len(stretch.chunks)))
                stretches.append((documents[stretch.document].id, stretch.first, own_ids, stretch.chunks))
                lacking[stretch.document] += sum(not each for each in islice(has_vector, len(own_ids)))
            await index.copy_stretches(self._session, stretches)
            embedded = [chunk_id for chunk_id, has in zip(ids, batch.has_vector, strict=True) if has]
            for generation_id in generation_ids:
                await index.copy_vectors(self._session, generation_id, embedded, batch.vectors[batch.has_vector])
        return lacking

    async def _add_attachments(self, documents: list[Document]) -> list[RenamedSource]:
        renamed = []
        for document, record in zip(documents, self._unpacked.documents, strict=True):
            if written := record.written_answer:
                text = {"questions": written.questions, "answer": written.answer}
                self._session.add(WrittenAnswer(document_id=document.id, sha256=document.sha256, **text))
            if (exported := record.data_source) and document.live_file_key:
                self._stored.append(key := tables_key(document.live_file_key))
                source = await stored_source(self._archive, exported, self._files, key)
                if await self._session.scalar(select(DataSource.id).filter_by(folded_name=source.folded_name)):
                    give_name(source, await free_name(self._session, source.name))
                    renamed.append(RenamedSource(exported.name, source.name))
                source.document_id = document.id
                self._session.add(source)
                await self._session.flush()
                readers = self._group_ids(exported.groups)
                self._session.add_all(DataSourceGroup(source_id=source.id, group_id=each) for each in readers)
        return renamed

    async def _enqueue(self, documents: list[Document], lacking: list[int]) -> None:
        jobs: dict[tuple[str, bool], list[dict[str, Any]]] = {(FINISH_JOB, True): [{}]}
        for document, count in zip(documents, lacking, strict=True):
            if document.status == "queued":
                job = {"document": document.id, "version": document.version}
                jobs.setdefault(("ingest", document.size > HEAVY_FILE_BYTES), []).append(job)
            if count:
                jobs.setdefault((EMBED_JOB, count > _BATCH), []).append({"document": document.id})
            if count and document.status == "ready":
                document.status, document.progress = "queued", 0.0
        for (kind, heavy), payloads in jobs.items():
            await add_jobs(self._session, kind, payloads, heavy=heavy)
