"""Adding and deleting documents. Reading them is a background job."""

import asyncio
import hashlib
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import InvalidInputError, NotFoundError, TooLargeError
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Collection, Document
from citewell.files.store import FileStore
from citewell.jobs.queue import JobQueue
from citewell.knowledge.catalog import DocumentInfo, describe, missing_document
from citewell.knowledge.index import remove_chunks
from citewell.knowledge.names import collection_name, document_name

MAX_FILE_BYTES = 50 * 1024 * 1024
HEAVY_FILE_BYTES = 1024 * 1024


def check_size(name: str, size: int) -> None:
    if size == 0:
        raise InvalidInputError(f"{name} is empty. Check that it was saved, then upload it again.")
    if size > MAX_FILE_BYTES:
        raise TooLargeError(f"{name} is larger than 50 MB. Split it, and upload the parts.")


class Documents:
    def __init__(self, database: Database, files: FileStore, queue: JobQueue) -> None:
        self._database = database
        self._files = files
        self._queue = queue

    async def add(self, collection: str, name: str, data: bytes) -> DocumentInfo:
        """The same name again is a new version. The same bytes again change nothing, unless they had failed."""
        collection, name = collection_name(collection), document_name(name)
        check_size(name, len(data))
        sha256 = (await asyncio.to_thread(hashlib.sha256, data)).hexdigest()
        async with self._database.begin() as session:
            collection_id = await _hold_collection(session, collection)
            # A name that has no row yet cannot be locked by its row.
            await session.execute(
                select(func.pg_advisory_xact_lock(func.hashtextextended(f"{collection_id}{name}", 0)))
            )
            document = await session.scalar(
                select(Document).where(Document.collection_id == collection_id, Document.name == name).with_for_update()
            )
            if document is None:
                document = Document(collection_id=collection_id, name=name, version=0)
            elif document.sha256 == sha256 and document.status != "failed":
                return describe(document, collection)
            elif document.file_key != document.live_file_key:
                await self._discard(session, document.file_key)
            document.file_key, document.sha256, document.size = f"documents/{uuid4()}", sha256, len(data)
            document.version += 1
            await self._files.put(document.file_key, data)
            await self._enqueue(session, document)
            return describe(document, collection)

    async def delete(self, document_id: UUID) -> None:
        async with self._database.begin() as session:
            if not await self.delete_where(session, Document.id == document_id):
                raise missing_document()

    async def delete_where(self, session: AsyncSession, condition: ColumnElement[bool]) -> int:
        # Every row is locked before any index statistics are, in the order that an ingest takes them.
        documents = (
            await session.scalars(select(Document).where(condition).order_by(Document.id).with_for_update())
        ).all()
        for document in documents:
            await remove_chunks(session, document.id)
            await session.execute(delete(Document).where(Document.id == document.id))
            for key in {document.file_key, document.live_file_key or document.file_key}:
                await self._discard(session, key)
        return len(documents)

    async def discard_file(self, payload: dict[str, Any]) -> None:
        """The "discard-file" job: a file goes only after the transaction that let go of it has committed."""
        await self._files.delete(payload["key"])

    async def _enqueue(self, session: AsyncSession, document: Document) -> None:
        document.status, document.progress, document.attempts, document.error = "queued", 0.0, 0, None
        document.updated_at = func.now()
        session.add(document)
        await session.flush()
        await session.refresh(document)
        payload = {"document": str(document.id), "version": document.version}
        await self._queue.enqueue(session, "ingest", payload, heavy=document.size > HEAVY_FILE_BYTES)

    async def _discard(self, session: AsyncSession, key: str) -> None:
        await self._queue.enqueue(session, "discard-file", {"key": key})


async def _hold_collection(session: AsyncSession, name: str) -> UUID:
    query = select(Collection.id).where(Collection.name == name).with_for_update(read=True, key_share=True)
    collection_id = await session.scalar(query)
    if collection_id is None:
        raise NotFoundError(f"There is no collection named “{name}”. Create it first.")
    return collection_id
