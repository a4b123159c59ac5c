"""Making a backup. It changes nothing, and does not migrate."""

import os
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import asyncpg
import msgspec

from citewell.backup import catalog, sealed
from citewell.backup.manifest import FORMAT, MANIFEST, VERSION, Manifest, TableCopy
from citewell.backup.sqlite_files import copy_databases
from citewell.backup.staging import finish_restore
from citewell.backup.stored_files import FileCopies, read_wanted
from citewell.core.config import Config
from citewell.core.errors import ConflictError, SetupError, UnavailableError
from citewell.core.secrets import KEY_FILE, SecretBox
from citewell.db.connection import Database
from citewell.db.migrate import MIGRATION_LOCK
from citewell.files.archive import ArchiveWriter, whole_file
from citewell.files.store import FileStore
from citewell.tools.operator_file import operator_file_path

_MOST_SNAPSHOTS = 100
_NAMES_SHOWN = 10


async def back_up(config: Config, database: Database, path: Path, *, with_key: bool, replace: bool) -> Manifest:
    await finish_restore(config, database)
    store = FileStore(config.files_url, config.home / "files")
    async with (
        catalog.patient_connection(database) as (_, connection),
        catalog.patient_connection(database) as (_, present),
    ):
        try:
            with whole_file(path, replace=replace) as file, ArchiveWriter(file) as archive:
                copies = FileCopies(store, archive, present, path.parent)
                manifest = await _copy_one_moment(connection, copies, archive)
                databases, lacks = copy_databases(config.databases_folder, archive, path.parent)
                manifest = msgspec.structs.replace(manifest, databases=databases, lacks=(*manifest.lacks, *lacks))
                if with_key:
                    manifest = _add_key(config, archive, manifest, await sealed.read_sealed(present))
                archive.add(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        except asyncpg.PostgresError as error:
            raise UnavailableError(f"No backup was made, because the database reports: {error}.") from error
    return manifest


async def _copy_one_moment(connection: asyncpg.Connection, copies: FileCopies, archive: ArchiveWriter) -> Manifest:
    # Most files are copied with no snapshot open, since one keeps PostgreSQL from clearing away old rows.
    async with _snapshot(connection):
        wanted = await read_wanted(connection)
    await copies.catch_up(wanted)
    for _ in range(_MOST_SNAPSHOTS):
        async with _snapshot(connection) as revision:
            created_at, wanted = datetime.now(UTC), await read_wanted(connection)
            if not await copies.catch_up(wanted):
                continue
            tables = await catalog.read_tables(connection)
            del tables[catalog.VERSION_TABLE]
            return Manifest(
                format=FORMAT,
                version=VERSION,
                created_at=created_at,
                release=version("citewell"),
                revision=revision,
                tables={name: await _copy_table(connection, archive, name, tables[name]) for name in tables},
                sequences={name: last for name, last in (await catalog.read_sequences(connection)).items() if last},
                files=copies.members(wanted),
                databases={},
                secrets=tuple(sealed.purposes(await sealed.read_sealed(connection))),
                lacks=await _told_of(connection, copies.lost(wanted), of=len(wanted)),
            )
    raise ConflictError("No backup was made: documents are being replaced faster than they can be copied. Try again.")


@asynccontextmanager
async def _snapshot(connection: asyncpg.Connection) -> AsyncIterator[str]:
    """Gives its revision. A migration or a restore that is under way ends first, and a later one waits."""
    await connection.execute("SELECT pg_advisory_lock_shared($1)", MIGRATION_LOCK)
    async with connection.transaction(isolation="repeatable_read", readonly=True):
        revision = await catalog.read_revision(connection)
        if revision is None:
            raise SetupError("This database holds no Citewell to back up. Check --home and CITEWELL_DATABASE_URL.")
        if revision not in catalog.known_revisions():
            raise SetupError(f"A newer Citewell wrote this database (revision {revision}). Back it up with that one.")
        tables = ", ".join(map(catalog.quoted, await catalog.read_tables(connection)))
        await connection.execute(f"LOCK TABLE {tables} IN ACCESS SHARE MODE")
        # Every command takes this lock as it starts, and would wait for the whole backup.
        await connection.execute("SELECT pg_advisory_unlock_shared($1)", MIGRATION_LOCK)
        yield revision


async def _copy_table(
    connection: asyncpg.Connection, archive: ArchiveWriter, table: str, columns: dict[str, str]
) -> TableCopy:
    with archive.member(name := f"tables/{table}.copy") as member:

        async def write(data: bytes) -> None:
            member.write(data)

        status = await connection.copy_from_table(table, columns=list(columns), output=write, format="binary")
    return TableCopy(name, columns, int(status.split()[-1]))


async def _told_of(connection: asyncpg.Connection, lost: Collection[str], *, of: int) -> tuple[str, ...]:
    if not lost:
        return ()
    # One lost file must not cost every later backup, but none at all means that this is the wrong store.
    if len(lost) == of:
        raise SetupError(
            "No backup was made, because the file store has none of the uploaded files. "
            "Give this command the same --home and CITEWELL_FILES_URL as the server."
        )
    query = "SELECT name FROM documents WHERE ARRAY[file_key, live_file_key] && $1 ORDER BY name LIMIT $2"
    keys = [key.removesuffix(".sqlite") for key in lost]
    names = ", ".join(name for (name,) in await connection.fetch(query, keys, _NAMES_SHOWN))
    more = ", …" if len(lost) > _NAMES_SHOWN else ""
    return (f"The file store had already lost {len(lost):,} of its {of:,} files. Upload again: {names}{more}",)


def _add_key(config: Config, archive: ArchiveWriter, manifest: Manifest, saved: list[sealed.Sealed]) -> Manifest:
    """The tools file goes with it, since that may hold passwords as plain text."""
    key_file, tools_file = config.home / KEY_FILE, operator_file_path(config)
    key = os.fsencode(config.secret_key.get_secret_value()) if config.secret_key else _read(key_file)
    closed = sealed.unreadable(saved, SecretBox(config)) if key else sealed.purposes(saved)
    if closed and closed == sealed.purposes(saved):
        raise SetupError(
            "No backup was made, because the secret key here opens none of the saved secrets. "
            "Give this command the same --home and CITEWELL_SECRET_KEY as the server."
        )
    tools = _read(tools_file)
    for name, data in ((KEY_FILE, key), ("tools.toml", tools)):
        if data:
            archive.add(name, data)
    return msgspec.structs.replace(
        manifest,
        secret_key=KEY_FILE if key else None,
        tools_file="tools.toml" if tools else None,
        lacks=(*manifest.lacks, *(f"The secret key does not open {purpose}." for purpose in closed)),
    )


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes() if path.exists() else None
    except OSError as error:
        raise SetupError(f"No backup was made, because {path} cannot be read: {error.strerror}.") from error
