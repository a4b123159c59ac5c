"""Writing a collection's archive, piece by piece, while the collection stays in use."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import IO, cast
from uuid import UUID

import msgspec
from sqlalchemy import select

from citewell.core.errors import NotFoundError
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Collection
from citewell.files.archive import ArchiveWriter
from citewell.files.store import FileStore
from citewell.knowledge.collections import missing_collection
from citewell.knowledge.file_holds import holding_files
from citewell.knowledge.names import collection_name
from citewell.transfer import layout
from citewell.transfer.layout import DocumentRecord
from citewell.transfer.snapshot import Snapshot
from citewell.transfer.turns import Turns

Send = Callable[[bytes], Awaitable[object]]

_RECORDS_AT_ONCE = 500


@dataclass(frozen=True)
class Exported:
    documents: int
    passages: int
    without_file: list[str]
    """Documents whose files the store has lost."""


class Exporter:
    def __init__(self, database: Database, files: FileStore) -> None:
        self._database = database
        self._files = files
        self._turns = Turns("exports")

    async def id_of(self, name: str) -> UUID:
        async with self._database.session() as session:
            if found := await session.scalar(select(Collection.id).where(Collection.name == collection_name(name))):
                return found
        raise NotFoundError(f"There is no collection named “{name}”. Check the name, and its capitals.")

    async def name_of(self, collection_id: UUID) -> str:
        async with self._database.session() as session:
            if found := await session.get(Collection, collection_id):
                return found.name
        raise missing_collection()

    async def export(self, collection_id: UUID, send: Send) -> Exported:
        with self._turns.take():
            return await self._export(collection_id, send)

    async def _export(self, collection_id: UUID, send: Send) -> Exported:
        async with holding_files(self._database), self._database.session() as session:
            await session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            snapshot = await Snapshot.take(session, collection_id)
            outbox = _Outbox(send)
            with outbox.archive:
                outbox.archive.add(layout.MANIFEST, msgspec.json.format(msgspec.json.encode(snapshot.manifest)) + b"\n")
                await outbox.send_written()
                records = [
                    entry.record(await self._add_files(outbox, entry.members(number)))
                    for number, entry in enumerate(snapshot.entries)
                ]
                await outbox.add(layout.DOCUMENTS, _as_lines(_in_batches(records)))
                await outbox.add(layout.PASSAGES, _as_lines(snapshot.passages()))
                await outbox.add(layout.VECTORS, snapshot.vectors())
        await outbox.send_written()
        lost = [record.name for record in records if not all(version.file for version in record.versions)]
        return Exported(len(records), sum(record.passages for record in records), lost)

    async def _add_files(self, outbox: "_Outbox", members: dict[str, str]) -> dict[str, str]:
        added = {}
        for key, name in members.items():
            try:
                _, content = await self._files.stream(key)
            except NotFoundError:
                continue
            await outbox.add(name, content)
            added[key] = name
        return added


class _Outbox:
    """Where the archive's bytes wait to be sent."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._written: list[bytes] = []
        self.archive = ArchiveWriter(cast(IO[bytes], self))

    def write(self, data: bytes) -> int:
        self._written.append(data)
        return len(data)

    def flush(self) -> None:
        """zipfile asks for it."""

    async def add(self, name: str, content: AsyncIterator[bytes]) -> None:
        with self.archive.member(name) as member:
            async for piece in content:
                await asyncio.to_thread(member.write, piece)
                await self.send_written()

    async def send_written(self) -> None:
        piece, self._written = b"".join(self._written), []
        if piece:
            await self._send(piece)


async def _in_batches(records: list[DocumentRecord]) -> AsyncIterator[list[DocumentRecord]]:
    for start in range(0, len(records), _RECORDS_AT_ONCE):
        yield records[start : start + _RECORDS_AT_ONCE]


async def _as_lines(batches: AsyncIterator[Sequence[msgspec.Struct]]) -> AsyncIterator[bytes]:
    encoder = msgspec.json.Encoder()
    async for records in batches:
        yield encoder.encode_lines(records)
