"""Files that may take their places only if a restore commits.

They wait in a folder of the home, and the restore's transaction writes that folder's name into the database. So if the
restore is killed just after its commit, the next command finds the name, and moves them in.
"""

import os
import shutil
from pathlib import Path
from uuid import uuid4

import asyncpg

from citewell.backup.catalog import VERSION_TABLE, patient_connection
from citewell.backup.sqlite_files import SIDE_FILES
from citewell.core.config import Config
from citewell.core.disk import sync_folder
from citewell.core.errors import SetupError
from citewell.db.connection import Database
from citewell.db.migrate import MIGRATION_LOCK
from citewell.files.archive import ArchiveReader
from citewell.files.store import FileStore

_PREFIX = "restoring-"


class Staging:
    def __init__(self, config: Config, folder: Path) -> None:
        self._config = config
        self._folder = folder
        self.for_home = folder / "home"
        self.for_store = folder / "store"

    @classmethod
    def begin(cls, config: Config) -> "Staging":
        for abandoned in _folders(config):
            shutil.rmtree(abandoned)
        config.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder := config.home / f"{_PREFIX}{uuid4().hex}").mkdir(mode=0o700)
        return cls(config, folder)

    async def bind(self, connection: asyncpg.Connection) -> None:
        """To the transaction that is open."""
        for path in [*self._folder.rglob("*"), self._folder, self._config.home]:
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        await connection.execute(f"COMMENT ON TABLE {VERSION_TABLE} IS '{self._folder.name}'")

    async def move_in(self) -> None:
        """It can be run again, however far it came."""
        store = FileStore(self._config.files_url, self._config.home / "files")
        for path in _files(self.for_store):
            await store.put(path.relative_to(self.for_store).as_posix(), path)
        try:
            for path in _files(self.for_home):
                _move(path, self._config.home / path.relative_to(self.for_home))
        except OSError as error:
            raise SetupError(
                f"The database is restored, but not every file in {self.for_home} could be moved into the home: "
                f"{error}. Mend that, and the next command moves the rest."
            ) from error
        self.discard()

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


async def finish_restore(config: Config, database: Database) -> None:
    if _folders(config):
        async with patient_connection(database) as (_, connection):
            await connection.execute("SELECT pg_advisory_lock($1)", MIGRATION_LOCK)
            committed = await connection.fetchval("SELECT obj_description(to_regclass($1), 'pg_class')", VERSION_TABLE)
            for folder in _folders(config):
                if folder.name == committed:
                    await Staging(config, folder).move_in()


def extract(archive: ArchiveReader, member: str, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    to.touch(mode=0o600)
    with to.open("wb") as file:
        file.writelines(archive.pieces(member))


def _folders(config: Config) -> list[Path]:
    return list(config.home.glob(_PREFIX + "[0-9a-f]" * 32))


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _move(path: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    # SQLite would apply the old file's log to the new one.
    for ending in ("", *SIDE_FILES):
        Path(f"{to}{ending}").unlink(missing_ok=True)
    shutil.move(path, to)
    sync_folder(to.parent)
