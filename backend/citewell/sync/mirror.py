"""One sync: additions and changes first, and deletions only if the whole source could be read."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.audit import Audit
from citewell.core.errors import ConflictError, InvalidInputError
from citewell.db.base import among
from citewell.db.knowledge_tables import Collection, Document
from citewell.db.sync_tables import SyncSource
from citewell.knowledge.documents import Documents, Provenance, check_size, name_is_an_uploads
from citewell.knowledge.names import document_name
from citewell.sync.listing import Entry, Listing, Origin, SourceError
from citewell.sync.results import Tally

MAX_FAILURES_IN_A_ROW = 50


class UnfollowedError(Exception):
    """The collection has gone, or has stopped following this source."""


class Mirror:
    """`session` is on the connection that holds the source's lock, so a worker that lost the lock cannot go on."""

    def __init__(
        self,
        session: AsyncSession,
        source: SyncSource,
        documents: Documents,
        check_format: Callable[[str], None],
        audit: Audit,
    ) -> None:
        self.tally = Tally()
        self._session = session
        self._source = source
        self._documents = documents
        self._check_format = check_format
        self._audit = audit

    async def run(self, origin: Origin) -> None:
        listing = await origin.listing()
        self.tally.passed_over |= listing.passed_over
        self.tally.unreadable |= listing.unreadable
        files, present = await asyncio.to_thread(self._sort_out, listing)
        await self._take_all(origin, files)
        if self.tally.unreadable:
            raise SourceError("Part of the source could not be read.")
        await self._delete_others(present, source_is_empty=not files)

    def _sort_out(self, listing: Listing) -> tuple[dict[str, Entry], set[str]]:
        """By their names as documents: the files to take, and everything that is there."""
        files: dict[str, Entry] = {}
        present = set(listing.passed_over)
        for entry in sorted(listing.files, key=lambda entry: entry.path):
            try:
                present.add(name := document_name(entry.path))
                self._check_format(name)
                check_size(name, entry.size)
            except InvalidInputError as error:
                self.tally.passed_over[entry.path] = str(error)
                continue
            if files.setdefault(name, entry) is not entry:
                self.tally.passed_over[entry.path] = "Another file's name reads the same. Rename one of them."
        return files, present

    async def _take_all(self, origin: Origin, files: dict[str, Entry]) -> None:
        query = select(Document.name, Document.version, Document.origin, Document.origin_stamp)
        async with self._session.begin():
            rows = await self._session.execute(query.where(Document.collection_id == self._source.collection_id))
            known = {row.name: row for row in rows}
        failures = 0
        for name, entry in files.items():
            before = known.get(name)
            if before and before.origin is None:
                self.tally.passed_over[entry.path] = str(name_is_an_uploads())
            elif before and (before.origin, before.origin_stamp) == (self._source.origin, entry.stamp):
                self.tally.unchanged += 1
            else:
                await self._take(origin, name, entry, before.version if before else None)
                failures = failures + 1 if entry.path in self.tally.unreadable else 0
                if failures >= MAX_FAILURES_IN_A_ROW:
                    raise SourceError(f"The sync stopped after {failures} unreadable files in a row.")

    async def _take(self, origin: Origin, name: str, entry: Entry, version: int | None) -> None:
        try:
            data = await origin.read(entry)
            async with self._session.begin():
                collection = await self._follower()
            document = await self._documents.add(collection, name, data, Provenance(self._source.origin, entry.stamp))
        except SourceError as error:
            self.tally.unreadable[entry.path] = str(error)
        except (InvalidInputError, ConflictError) as error:
            self.tally.passed_over[entry.path] = str(error)
        else:
            if version != document.version:
                await self._record("syncDocument", name, document.id, collection=collection, version=document.version)
            if version is None:
                self.tally.added += 1
            elif version != document.version:
                self.tally.changed += 1
            else:
                self.tally.unchanged += 1

    async def _delete_others(self, present: set[str], *, source_is_empty: bool) -> None:
        ours = (Document.collection_id == self._source.collection_id) & (Document.origin == self._source.origin)
        async with self._session.begin():
            collection = await self._follower()
            rows = await self._session.execute(select(Document.id, Document.name).where(ours))
            gone = {row.id: row.name for row in rows if present.isdisjoint([row.name, *_folders(row.name)])}
            if not gone:
                return
            if source_is_empty:
                raise SourceError("The source is suddenly empty. If that is meant, delete its documents here.")
            deleted = await self._documents.delete_where(self._session, ours & among(Document.id, list(gone)))
        self.tally.deleted = deleted
        for document_id, name in gone.items():
            await self._record("deleteSyncedDocument", name, document_id, collection=collection)

    async def _record(self, action: str, name: str, document_id: UUID, **detail: object) -> None:
        await self._audit.record("(sync)", action, target=name, target_id=document_id, outcome="ok", detail=detail)

    async def _follower(self) -> str:
        name = await self._session.scalar(
            select(Collection.name)
            .join(SyncSource)
            .where(Collection.id == self._source.collection_id, SyncSource.origin == self._source.origin)
        )
        if name is None:
            raise UnfollowedError
        return name


def _folders(name: str) -> Iterable[str]:
    """A folder that has become a link is still there, though it is not looked into."""
    return map(str, PurePosixPath(name).parents)
