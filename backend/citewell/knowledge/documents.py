"""Adding, moving and deleting documents. Reading them is a background job."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, Select, delete, func, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.groups import ensure_groups
from citewell.core.errors import ConflictError, InvalidInputError, NotFoundError, TooLargeError
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Collection, Document
from citewell.db.sync_tables import SyncSource
from citewell.files.store import FileStore
from citewell.jobs.queue import JobQueue, add_jobs
from citewell.knowledge.access import EVERYTHING, AccessScope
from citewell.knowledge.audiences import existing_groups, group_names, inherited_narrowing, keep_audiences
from citewell.knowledge.catalog import DocumentInfo, describe, missing_document
from citewell.knowledge.file_holds import wait_for_holds
from citewell.knowledge.index import remove_chunks
from citewell.knowledge.names import collection_name, document_name
from citewell.knowledge.postings import settle

MAX_FILE_BYTES = 50 * 1024 * 1024
HEAVY_FILE_BYTES = 1024 * 1024
_FILES_A_JOB = 200
_NAMES_SHOWN = 5


def check_size(name: str, size: int) -> None:
    if size == 0:
        raise InvalidInputError(f"{name} is empty. Check that it was saved, then upload it again.")
    if size > MAX_FILE_BYTES:
        raise TooLargeError(f"{name} is larger than 50 MB. Split it, and upload the parts.")


def tables_key(file_key: str) -> str:
    """Where a file's tables are kept if it is made a data source. They go when the file goes."""
    return f"{file_key}.sqlite"


@dataclass(frozen=True)
class Provenance:
    """Where a sync found a file, and how the file stood then."""

    origin: str
    stamp: str


class Documents:
    def __init__(self, database: Database, files: FileStore, queue: JobQueue) -> None:
        self._database = database
        self._files = files
        self._queue = queue

    async def add(
        self,
        collection: str,
        name: str,
        data: bytes,
        synced: Provenance | None = None,
        *,
        groups: Sequence[str] | None = None,
        scope: AccessScope = EVERYTHING,
    ) -> DocumentInfo:
        """The same name again is a new version. The same bytes again change nothing, unless they had failed."""
        collection, name = collection_name(collection), document_name(name)
        check_size(name, len(data))
        sha256 = (await asyncio.to_thread(hashlib.sha256, data)).hexdigest()
        file_key = f"documents/{uuid4()}"
        async with self.storing([file_key]) as session:
            collection_id = await _hold_collection(session, scope, collection, alone=False)
            # A name that has no row yet cannot be locked by its row.
            await session.execute(
                select(func.pg_advisory_xact_lock(func.hashtextextended(f"{collection_id}{name}", 0)))
            )
            document = await session.scalar(
                select(Document).where(Document.collection_id == collection_id, Document.name == name).with_for_update()
            )
            if document is None:
                document = Document(collection_id=collection_id, name=name, version=0)
                if synced:
                    document.group_ids = await inherited_narrowing(session, collection_id, name, sha256)
            elif synced and document.origin is None:
                raise name_is_an_uploads()
            if groups is not None:
                document.group_ids = await _group_ids(session, scope, groups)
            if synced:
                document.origin, document.origin_stamp = synced.origin, synced.stamp
            elif document.sha256 != sha256:
                document.origin = document.origin_stamp = None
            if document.sha256 == sha256 and document.status != "failed":
                return await _described(session, document, collection)
            if document.file_key != document.live_file_key:
                await discard_later(session, [document.file_key])
            document.file_key, document.sha256, document.size = file_key, sha256, len(data)
            document.version += 1
            await self._files.put(document.file_key, data)
            await self._enqueue(session, document)
            return await _described(session, document, collection)

    def storing(self, keys: Sequence[str]) -> AbstractAsyncContextManager[AsyncSession]:
        """The transaction in which files are put under these new keys. Unless it commits, they go again."""
        return self._queue.unless_committed("discard-file", {"keys": list(keys)})

    async def delete(self, document_id: UUID, scope: AccessScope = EVERYTHING) -> None:
        if not await self.delete_all([document_id], scope):
            raise missing_document()

    async def delete_all(self, ids: Sequence[UUID], scope: AccessScope) -> int:
        async with self._database.begin() as session:
            return await self.delete_where(session, _managed(ids, scope))

    async def delete_where(self, session: AsyncSession, condition: ColumnElement[bool]) -> int:
        # Every row is locked before any index statistics are, in the order that an ingest takes them.
        ids = (await session.scalars(_locked(condition))).all()
        await remove_chunks(session, *ids)
        await keep_audiences(session, among(Document.id, ids))
        gone = await session.execute(
            delete(Document).where(among(Document.id, ids)).returning(Document.file_key, Document.live_file_key)
        )
        await discard_later(session, list({key for keys in gone for key in keys if key}))
        return len(ids)

    async def move(self, ids: Sequence[UUID], collection: str, scope: AccessScope) -> int:
        """All of them or none. Nothing is read or embedded again."""
        collection = collection_name(collection)
        async with self._database.begin() as session:
            target = await _hold_collection(session, scope, collection, alone=True)
            ids = (await session.scalars(_locked(_managed(ids, scope) & (Document.collection_id != target)))).all()
            await _check_move(session, among(Document.id, ids), target, collection)
            await session.execute(
                update(Document)
                .where(among(Document.id, ids))
                .values(collection_id=target, origin=None, origin_stamp=None)
            )
            await settle(session)
        return len(ids)

    async def narrow(self, ids: Sequence[UUID], groups: Sequence[str] | None, scope: AccessScope) -> int:
        """None gives them back to all their collection's readers."""
        async with self._database.begin() as session:
            group_ids = None if groups is None else await _group_ids(session, scope, groups)
            ids = (await session.scalars(_locked(_managed(ids, scope)))).all()
            await session.execute(update(Document).where(among(Document.id, ids)).values(group_ids=group_ids))
            await settle(session)
        return len(ids)

    async def retry(self, ids: Sequence[UUID], scope: AccessScope) -> int:
        """Reads those that failed again, from their stored files."""
        failed = _locked(_managed(ids, scope) & (Document.status == "failed"))
        async with self._database.begin() as session:
            queued = await session.execute(
                update(Document)
                .where(among(Document.id, (await session.scalars(failed)).all()))
                .values(status="queued", progress=0.0, attempts=0, error=None, updated_at=func.now())
                .returning(Document.id, Document.version, Document.size)
            )
            rows = queued.all()
            for heavy in (False, True):
                jobs = [_job(row.id, row.version) for row in rows if (row.size > HEAVY_FILE_BYTES) == heavy]
                await self._queue.enqueue_all(session, "ingest", jobs, heavy=heavy)
        return len(rows)

    async def discard_file(self, payload: dict[str, Any]) -> None:
        """The "discard-file" job: a file goes only after the transaction that let go of it has committed."""
        await wait_for_holds(self._database)
        for key in payload["keys"]:
            await self._files.delete(key)
            await self._files.delete(tables_key(key))

    async def _enqueue(self, session: AsyncSession, document: Document) -> None:
        document.status, document.progress, document.attempts, document.error = "queued", 0.0, 0, None
        document.updated_at = func.now()
        session.add(document)
        await session.flush()
        await session.refresh(document)
        job = _job(document.id, document.version)
        await self._queue.enqueue(session, "ingest", job, heavy=document.size > HEAVY_FILE_BYTES)


async def discard_later(session: AsyncSession, keys: list[str]) -> None:
    jobs = [{"keys": keys[start : start + _FILES_A_JOB]} for start in range(0, len(keys), _FILES_A_JOB)]
    await add_jobs(session, "discard-file", jobs)


def name_is_an_uploads() -> ConflictError:
    return ConflictError("An uploaded document has this name. Delete that one to take this file in its place.")


def _job(document_id: UUID, version: int) -> dict[str, Any]:
    return {"document": str(document_id), "version": version}


async def _described(session: AsyncSession, document: Document, collection: str) -> DocumentInfo:
    groups = await session.scalar(select(group_names(Document.group_ids)).where(Document.id == document.id))
    return describe(document, collection, groups or [])


async def _group_ids(session: AsyncSession, scope: AccessScope, names: Sequence[str]) -> list[UUID]:
    """Only an admin makes groups."""
    return await (ensure_groups if scope.sees_private else existing_groups)(session, names)


def _managed(ids: Sequence[UUID], scope: AccessScope) -> ColumnElement[bool]:
    return among(Document.id, ids) & scope.managed().shows_document()


def _locked(condition: ColumnElement[bool]) -> Select[UUID]:
    return select(Document.id).where(condition).order_by(Document.id).with_for_update()


async def _hold_collection(session: AsyncSession, scope: AccessScope, name: str, *, alone: bool) -> UUID:
    """Held alone, it takes no uploads until the transaction ends."""
    query = select(Collection.id).where(Collection.name == name, Collection.id.in_(scope.managed().collection_ids()))
    collection_id = await session.scalar(query.with_for_update(read=not alone, key_share=not alone))
    if collection_id is None and scope.sees_private:
        raise NotFoundError(f"There is no collection named “{name}”. Create it first.")
    if collection_id is None:
        raise NotFoundError(f"You edit no collection named “{name}”. Choose one of yours, or ask an admin.")
    return collection_id


async def _check_move(session: AsyncSession, moving: ColumnElement[bool], target: UUID, collection: str) -> None:
    follows = (SyncSource.collection_id == Document.collection_id) & (SyncSource.origin == Document.origin)
    if followed := (await session.scalars(select(Document.name).join(SyncSource, follows).where(moving))).all():
        raise ConflictError(
            f"Nothing was moved, because the next sync would bring back {_listed(followed)}. "
            "Move the files at their source, or stop following it."
        )
    names = Counter(await session.scalars(select(Document.name).where(moving | (Document.collection_id == target))))
    if clashes := [name for name, count in names.items() if count > 1]:
        raise ConflictError(
            f"Nothing was moved, because “{collection}” would have two documents named {_listed(clashes)}. "
            "Delete one of the two, or leave it out."
        )


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(sorted(names)[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
