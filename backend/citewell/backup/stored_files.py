"""Copying the files that a snapshot of the database points to, while uploads and deletions go on.

A key is never used for another file, and a file is deleted only after the last row has let go of it. So a file that has
gone means either that the snapshot is out of date, or, if a later snapshot still wants it, that it was lost before.
Nothing is locked, and the server may be of an older release.
"""

import asyncio
from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import asyncpg

from citewell.backup.catalog import read_file_keys, read_tables
from citewell.backup.turns import in_turns
from citewell.core.errors import NotFoundError
from citewell.files.archive import ArchiveWriter
from citewell.files.store import FileStore

Wanted = dict[str, datetime | None]
"""Keys. The tables of a spreadsheet are the one file that is written again in place, and so come with a time."""

_PIECE = 2**20


async def read_wanted(snapshot: asyncpg.Connection) -> Wanted:
    wanted: Wanted = dict.fromkeys(await read_file_keys(snapshot))
    if "data_sources" in await read_tables(snapshot):
        wanted.update(
            await snapshot.fetch("SELECT file_key, refreshed_at FROM data_sources WHERE file_key IS NOT NULL")
        )
    return wanted


class FileCopies:
    def __init__(self, store: FileStore, archive: ArchiveWriter, present: asyncpg.Connection, scratch: Path) -> None:
        """`present` is outside any transaction."""
        self._store = store
        self._archive = archive
        self._present = present
        self._present_turn = asyncio.Lock()
        self._scratch = scratch
        self._members: dict[tuple[str, datetime | None], str] = {}
        self._gone: set[str] = set()

    async def catch_up(self, wanted: Wanted) -> bool:
        """False if a later snapshot is needed. What was copied for an earlier one is not copied again."""
        due = [each for each in wanted.items() if each not in self._members and each[0] not in self._gone]
        await in_turns(self._copy, due)
        return all(each in self._members for each in due)

    def members(self, wanted: Wanted) -> dict[str, str]:
        return {each[0]: self._members[each] for each in sorted(wanted.items()) if each in self._members}

    def lost(self, wanted: Wanted) -> Collection[str]:
        return self._gone & wanted.keys()

    async def _copy(self, version: tuple[str, datetime | None]) -> None:
        key, written_at = version
        with SpooledTemporaryFile(_PIECE, dir=str(self._scratch)) as copy:
            try:
                async for piece in (await self._store.stream(key))[1]:
                    copy.write(piece)
            except NotFoundError:
                self._gone.add(key)
                return
            if written_at is None:
                self._add(version, f"files/{key}", copy)
            elif await self._is_unchanged(key, written_at):
                self._add(version, f"files/{key}@{written_at.timestamp()}", copy)

    async def _is_unchanged(self, key: str, written_at: datetime) -> bool:
        # The lock waits for a writer that has replaced the file and not yet committed.
        query = "SELECT refreshed_at = $2 FROM data_sources WHERE file_key = $1 FOR SHARE"
        async with self._present_turn:
            return bool(await self._present.fetchval(query, key, written_at))

    def _add(self, version: tuple[str, datetime | None], name: str, copy: IO[bytes]) -> None:
        copy.seek(0)
        with self._archive.member(name) as member:
            while piece := copy.read(_PIECE):
                member.write(piece)
        self._members[version] = name
