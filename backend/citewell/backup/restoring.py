"""Restoring a verified backup. Until one transaction commits, the old data stays whole."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import asyncpg
from pydantic import SecretStr
from redis.asyncio import Redis
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncSession

from citewell.backup import catalog, sealed, target
from citewell.backup.loading import Loader
from citewell.backup.manifest import Manifest
from citewell.backup.staging import Staging, extract
from citewell.backup.turns import in_turns
from citewell.business_data.engines.addresses import read_address, sqlite_file
from citewell.core.config import Config
from citewell.core.errors import CitewellError, InvalidInputError, NotFoundError, SetupError, UnavailableError
from citewell.core.secrets import KEY_FILE, SecretBox
from citewell.db.connection import Database
from citewell.files.archive import ArchiveReader
from citewell.files.store import FileStore
from citewell.knowledge.documents import discard_later

_LOCK_SECONDS = 30
_MAX_KEY_BYTES = 2**20
_KEYS_AT_ONCE = 1000
_UNFINISHED = """
    SELECT count(*) FROM runs
    WHERE parent_id IS NULL AND (status IN ('queued', 'waiting') OR status = 'running' AND is_plan)
"""


@dataclass(frozen=True)
class Restored:
    """What the operator has to be told."""

    to_enter_again: list[str]
    notes: list[str]


class Restore:
    def __init__(self, config: Config, archive: ArchiveReader, manifest: Manifest) -> None:
        self._config = config
        self._archive = archive
        self._manifest = manifest
        self._notes: list[str] = []

    async def run(self, database: Database, redis_url: str, *, replace: bool) -> Restored:
        async with catalog.patient_connection(database) as (connection, driver):
            await target.claim(driver)
            async with AsyncExitStack() as undoing:
                with _explained():
                    # SQLAlchemy sends BEGIN with its first statement.
                    await connection.execute(select(1))
                    await driver.execute(f"SET LOCAL lock_timeout = '{_LOCK_SECONDS}s'")
                    files = target.home_files(self._config, self._archive, self._manifest)
                    revision = await catalog.read_revision(driver)
                    if not replace:
                        await target.check_nothing_is_lost(driver, revision, list(files))
                    staging = Staging.begin(self._config)
                    undoing.callback(staging.discard)
                    await self._replace_rows(connection, driver, revision)
                    saved = await sealed.read_sealed(driver)
                    self._check_given_key(saved)
                    await self._note_surprises(driver)
                    self._stage_home_files(staging, files)
                    await self._store_files(staging, undoing)
                    await staging.bind(driver)
                    await _empty_redis(redis_url)
                # From here on it may have committed, whatever this process is told.
                undoing.pop_all()
            await connection.commit()
            await staging.move_in()
        return Restored(sealed.unreadable(saved, SecretBox(self._config)), self._notes)

    async def _replace_rows(
        self, connection: AsyncConnection, driver: asyncpg.Connection, revision: str | None
    ) -> None:
        loader, old_keys = Loader(connection, driver), set()
        if revision:
            old_keys = await catalog.read_file_keys(driver)
            await loader.clear(revision)
        if passed_over := await loader.load(self._archive, self._manifest):
            self._notes.append(f"These tables are not Citewell's, and were not restored: {', '.join(passed_over)}.")
        async with AsyncSession(connection) as session:
            await discard_later(session, sorted(old_keys - await catalog.read_file_keys(driver)))

    def _check_given_key(self, saved: list[sealed.Sealed]) -> None:
        if not (self._manifest.secret_key and self._config.secret_key):
            return
        key = SecretStr(os.fsdecode(self._archive.read(self._manifest.secret_key, _MAX_KEY_BYTES)))
        archived = SecretBox(self._config.model_copy(update={"secret_key": key}))
        if set(sealed.unreadable(saved, SecretBox(self._config))) - set(sealed.unreadable(saved, archived)):
            raise SetupError(
                "Nothing was changed. CITEWELL_SECRET_KEY is not the key in this backup, so the saved secrets could "
                f"not be read. Unset it, or set it to what `unzip -p {self._archive.label} {KEY_FILE}` prints."
            )

    async def _note_surprises(self, driver: asyncpg.Connection) -> None:
        if count := await driver.fetchval(_UNFINISHED):
            self._notes.append(
                f"Plans and answers that were under way or waiting: {count:,}. They go on from where they stood, "
                "so a tool call that was made after the backup may be made again."
            )
        for name, address in await driver.fetch("SELECT name, address FROM data_sources WHERE address LIKE 'sqlite%'"):
            try:
                sqlite_file(read_address(address)[1], self._config.databases_folder)
            except InvalidInputError:
                self._notes.append(f"The data source “{name}” names a file in the old home. Change its URL, {address}.")

    def _stage_home_files(self, staging: Staging, files: dict[Path, str]) -> None:
        home = self._config.home
        for path, member in files.items():
            extract(self._archive, member, staging.for_home / path.relative_to(home))
        if home / KEY_FILE in files:
            self._notes.append(f"The secret key is now in {home / KEY_FILE}. Every replica needs the same one.")
            if (home / KEY_FILE).exists():
                # Other backups, made without their key, may need it.
                kept = f"{KEY_FILE}.until-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
                shutil.copy(home / KEY_FILE, staging.for_home / kept)
                self._notes.append(f"The key that was there is kept as {kept}.")
        if (review := home / target.TOOLS_FOR_REVIEW) in files:
            self._notes.append(f"The tools file names programs to run. Read {review}, then rename it to tools.toml.")

    async def _store_files(self, staging: Staging, undoing: AsyncExitStack) -> None:
        """A new key harms no old data, and is written at once. A key that holds another file waits for the commit."""
        store = FileStore(self._config.files_url, self._config.home / "files")
        added: list[str] = []

        async def take_back() -> None:
            with suppress(CitewellError):
                await in_turns(store.delete, added)

        async def restore(key: str) -> None:
            member, held = self._manifest.files[key], await _checksum(store, key)
            if held != self._archive.checksums[member]:
                extract(self._archive, member, copy := staging.for_store / key)
                if held is None:
                    added.append(key)
                    await store.put(key, copy)
                    copy.unlink()

        undoing.push_async_callback(take_back)
        await in_turns(restore, self._manifest.files)


async def _checksum(store: FileStore, key: str) -> str | None:
    digest = hashlib.sha256()
    try:
        async for piece in (await store.stream(key))[1]:
            digest.update(piece)
    except NotFoundError:
        return None
    return digest.hexdigest()


async def _empty_redis(url: str) -> None:
    """A session that a new password had ended would hold again, and a run's stream would be ahead of its row."""
    async with Redis.from_url(url, socket_timeout=30) as redis:
        cursor = None
        while cursor != 0:
            cursor, keys = await redis.scan(cursor or 0, match="citewell:*", count=_KEYS_AT_ONCE)
            if keys:
                await redis.unlink(*keys)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (asyncpg.PostgresError, DBAPIError) as error:
        cause = str(getattr(error, "orig", error)).splitlines()[0].rstrip(".")
        raise UnavailableError(
            f"Nothing was changed. The database reports: {cause}. Mend that, then try again."
        ) from error
    except OSError as error:
        raise UnavailableError(f"Nothing was changed, because a file cannot be written or read: {error}.") from error
    except UnavailableError as error:
        raise UnavailableError(f"Nothing was changed. {error}") from error
