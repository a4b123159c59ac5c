"""Whether the installation may be restored into: it must be stopped, and lose nothing unasked."""

import asyncio
import hashlib
from pathlib import Path

import asyncpg

from citewell.backup import catalog
from citewell.backup.manifest import Manifest
from citewell.core.config import Config
from citewell.core.errors import ConflictError, SetupError
from citewell.core.secrets import KEY_FILE
from citewell.db.migrate import MIGRATION_LOCK
from citewell.embedded.locks import is_held
from citewell.files.archive import ArchiveReader
from citewell.tools.operator_file import operator_file_path

TOOLS_FOR_REVIEW = "tools.toml.restored"

# Other logins, such as a monitor's, are not Citewell.
_OTHERS = """
    SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND (usename = session_user OR usesysid = (SELECT relowner FROM pg_class WHERE oid = to_regclass($1)))
"""
_LEAVING_CHECKS = 20
_LEAVING_SECONDS = 0.1
_LOGS = {"system_log", "pgqueuer_log"}
_COUNTED = ("documents", "users", "conversations")


def check_home_is_unused(config: Config) -> None:
    """Also when the database is another: a server there reads the home's key and files."""
    if any(is_held(lock) for lock in (config.home / "services").glob("*.users.lock")):
        raise ConflictError(f"Citewell is running in {config.home}. Stop it, then restore.")


async def claim(connection: asyncpg.Connection) -> None:
    """Until the connection closes, a Citewell that starts waits before it migrates."""
    for _ in range(_LEAVING_CHECKS):
        is_ours = await connection.fetchval("SELECT pg_try_advisory_lock($1)", MIGRATION_LOCK)
        if is_ours and not await connection.fetchval(_OTHERS, catalog.VERSION_TABLE):
            return
        # A program that has just ended is listed for a moment longer.
        await asyncio.sleep(_LEAVING_SECONDS)
    raise ConflictError(
        "Citewell is running on this database, or another program is connected with its login. "
        "Stop every server and worker, and close any psql session or pooler, then restore."
    )


def home_files(config: Config, archive: ArchiveReader, manifest: Manifest) -> dict[Path, str]:
    """The member for each file that the home lacks, or has otherwise."""
    wanted = {config.databases_folder / name: member for name, member in manifest.databases.items()}
    for path in wanted:
        if path.is_dir() or not path.parent.resolve().is_relative_to(config.databases_folder.resolve()):
            raise SetupError(f"{path} cannot be restored, because a folder or a link is in its way. Move that.")
    if manifest.secret_key and not config.secret_key:
        wanted[config.home / KEY_FILE] = manifest.secret_key
    # It names programs that a server would start, so it is never put in force unread.
    if manifest.tools_file and not _holds(operator_file_path(config), archive.checksums[manifest.tools_file]):
        wanted[config.home / TOOLS_FOR_REVIEW] = manifest.tools_file
    return {path: member for path, member in wanted.items() if not _holds(path, archive.checksums[member])}


async def check_nothing_is_lost(connection: asyncpg.Connection, revision: str | None, files: list[Path]) -> None:
    losses = [str(path) for path in files if path.exists()]
    if revision and revision not in catalog.known_revisions():
        losses.insert(0, "a database that a newer Citewell wrote, with every table in its schema")
    elif revision and await _has_rows(connection):
        counts = [f"{table}: {await connection.fetchval(f'SELECT count(*) FROM {table}'):,}" for table in _COUNTED]
        losses.insert(0, f"the data in the database ({', '.join(counts)})")
    if losses:
        listed = "".join(f"\n  - {loss}" for loss in losses)
        raise ConflictError(
            f"Nothing was changed. Restoring here would replace:{listed}\nAdd --force if that is meant."
        )


async def _has_rows(connection: asyncpg.Connection) -> bool:
    tables = (await catalog.read_tables(connection)).keys() - _LOGS - {catalog.VERSION_TABLE}
    tests = " OR ".join(f"EXISTS (SELECT FROM {catalog.quoted(table)})" for table in tables)
    return bool(await connection.fetchval(f"SELECT {tests}"))


def _holds(path: Path, checksum: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == checksum
