"""Which source each collection follows."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated
from uuid import UUID

import msgspec
from sqlalchemy import delete, func, select, update

from citewell.core.errors import NotFoundError
from citewell.core.secrets import SecretBox
from citewell.core.shapes import Shape
from citewell.core.text import storable
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Collection
from citewell.db.sync_tables import SyncSource
from citewell.files.s3 import Bucket, Keys
from citewell.knowledge.collections import missing_collection
from citewell.sync.folder import Folder
from citewell.sync.listing import Origin
from citewell.sync.prefix import Prefix
from citewell.sync.results import SyncResult

Line = Annotated[str, msgspec.Meta(max_length=2000)]


class SourceChoice(Shape, frozen=True):
    location: Line
    """A folder's full path, or an s3:// address."""
    interval_minutes: Annotated[int, msgspec.Meta(ge=1, le=7 * 24 * 60)] = 60
    access_key_id: Line | None = None
    secret_access_key: Line | None = None
    """Left out, the saved one stays for the same access key ID."""


class SourceInfo(Shape, frozen=True):
    location: str
    interval_minutes: int
    access_key_id: str | None
    syncing: bool
    """Under way, or waiting for a worker."""
    next_sync_at: datetime
    last_result: SyncResult | None


class SyncState(Shape, frozen=True):
    source: SourceInfo | None
    roots: list[str]
    """The server folders under which one may be followed."""


class Sources:
    def __init__(self, database: Database, secrets: SecretBox, roots: Sequence[Path]) -> None:
        self._database = database
        self._secrets = secrets
        self._roots = roots

    async def state(self, collection_id: UUID) -> SyncState:
        query = select(SyncSource, SyncSource.due_at <= func.now()).where(SyncSource.collection_id == collection_id)
        async with self._database.session() as session:
            if await session.get(Collection, collection_id) is None:
                raise missing_collection()
            row = (await session.execute(query)).first()
        return SyncState(_describe(*row) if row else None, [str(root) for root in self._roots])

    async def follow(self, collection_id: UUID, choice: SourceChoice) -> None:
        async with self._database.begin() as session:
            if await session.get(Collection, collection_id, with_for_update={"key_share": True}) is None:
                raise missing_collection()
            source = await session.get(SyncSource, collection_id) or SyncSource(collection_id=collection_id)
            source.location = storable(choice.location).strip()
            self._set_keys(source, choice)
            origin = self.origin(source).identity
            if origin != source.origin:
                source.origin, source.last_result = origin, None
            source.interval_minutes, source.due_at = choice.interval_minutes, func.now()
            session.add(source)

    async def unfollow(self, collection_id: UUID) -> None:
        async with self._database.begin() as session:
            await session.execute(delete(SyncSource).where(SyncSource.collection_id == collection_id))

    async def sync_now(self, collection_id: UUID) -> None:
        due = update(SyncSource).where(SyncSource.collection_id == collection_id).values(due_at=func.now())
        async with self._database.begin() as session:
            if await session.scalar(due.returning(SyncSource.collection_id)) is None:
                raise NotFoundError("This collection follows no source. Choose a folder or an S3 prefix first.")

    def origin(self, source: SyncSource) -> Origin:
        """Checked anew each time, because the roots, or a link on the way to the folder, may have changed."""
        if not _is_url(source.location):
            return Folder(source.location, self._roots)
        secret = self._secrets.open(source.sealed_secret) if source.sealed_secret else ""
        return Prefix(Bucket.parse(source.location), Keys(source.access_key_id or "", secret))

    def _set_keys(self, source: SyncSource, choice: SourceChoice) -> None:
        key, secret = (storable(text or "").strip() for text in (choice.access_key_id, choice.secret_access_key))
        if not _is_url(source.location):
            source.access_key_id = source.sealed_secret = None
        elif secret or key != source.access_key_id:
            source.access_key_id, source.sealed_secret = key, self._secrets.seal(secret)


def _is_url(location: str) -> bool:
    return "://" in location


def _describe(source: SyncSource, syncing: bool) -> SourceInfo:
    result = msgspec.convert(source.last_result, SyncResult) if source.last_result else None
    return SourceInfo(source.location, source.interval_minutes, source.access_key_id, syncing, source.due_at, result)
