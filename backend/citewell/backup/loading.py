"""Replacing what a database holds, within one transaction, as an ordinary owner may.

The archive holds no SQL. The schema is made by the migrations up to its revision, and the later ones run on its rows.
"""

from collections.abc import AsyncIterator

import asyncpg
from alembic import command
from sqlalchemy import Connection
from sqlalchemy.ext.asyncio import AsyncConnection

from citewell.backup import catalog
from citewell.backup.catalog import SchemaObject, quoted
from citewell.backup.manifest import Manifest
from citewell.core.errors import ConflictError
from citewell.db.migrate import alembic_config
from citewell.files.archive import ArchiveReader

# Each with the statement that drops it and the one that makes it again.
_FOREIGN_KEYS = """
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname),
        format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY($1::text[]::regclass[]) ORDER BY oid
"""
_INDEXES = """
    SELECT format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid) FROM pg_index
    WHERE indrelid = ANY($1::text[]::regclass[])
        AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f')
    ORDER BY indexrelid
"""
_TRIGGERS = """
    SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname),
        format('ALTER TABLE %s ENABLE TRIGGER %I', tgrelid::regclass, tgname)
    FROM pg_trigger WHERE NOT tgisinternal AND tgenabled = 'O' AND tgrelid = ANY($1::text[]::regclass[])
"""


class Loader:
    def __init__(self, connection: AsyncConnection, driver: asyncpg.Connection) -> None:
        self._connection = connection
        self._driver = driver

    async def clear(self, revision: str) -> None:
        """Drops what Citewell made. Of a newer release that cannot be known, so then all in the schema goes."""
        before = await catalog.read_objects(self._driver)
        ours = await self._made_by(revision, before) if revision in catalog.known_revisions() else before
        await self._drop(ours)
        if lost := before - ours - await catalog.read_objects(self._driver):
            names = ", ".join(f"the {kind} {identity}" for kind, identity in sorted(lost))
            raise ConflictError(f"Replacing Citewell's tables would also drop {names}. Save and drop that first.")

    async def load(self, archive: ArchiveReader, manifest: Manifest) -> list[str]:
        """Gives the archive's tables that are none of Citewell's, and were passed over."""
        strangers = await catalog.read_tables(self._driver)
        strangers_sequences = await catalog.read_sequences(self._driver)
        if catalog.VERSION_TABLE in strangers:
            raise ConflictError("This database belongs to another program. Give CITEWELL_DATABASE_URL an empty one.")
        await self._migrate(manifest.revision)
        made = await catalog.read_tables(self._driver)
        tables = sorted(made.keys() - strangers.keys() - {catalog.VERSION_TABLE})
        for table in tables:
            if table not in manifest.tables or manifest.tables[table].columns != made[table]:
                raise archive.damaged(f"its table {table} is not that of revision {manifest.revision}")

        names = [quoted(table) for table in tables]
        aside = [
            row for query in (_FOREIGN_KEYS, _INDEXES, _TRIGGERS) for row in await self._driver.fetch(query, names)
        ]
        for undo, _ in aside:
            await self._driver.execute(undo)
        # A migration may have put in rows of its own.
        await self._driver.execute(f"TRUNCATE {', '.join(names)}")
        for table in tables:
            copy = manifest.tables[table]
            status = await self._driver.copy_to_table(
                table, source=_pieces(archive, copy.member), columns=list(copy.columns), format="binary", freeze=True
            )
            if int(status.split()[-1]) != copy.rows:
                raise archive.damaged(f"its table {table} does not have the {copy.rows:,} rows that it should")
        for _, redo in reversed(aside):
            await self._driver.execute(redo)
        for name in (await catalog.read_sequences(self._driver)).keys() - strangers_sequences.keys():
            if name in manifest.sequences:
                await self._driver.execute(
                    "SELECT setval($1::text::regclass, $2)", quoted(name), manifest.sequences[name]
                )
        await self._driver.execute(f"ANALYZE {', '.join(names)}")
        await self._migrate("head")
        return sorted(manifest.tables.keys() - tables)

    async def _made_by(self, revision: str, present: set[SchemaObject]) -> set[SchemaObject]:
        """Found by running the migrations on an emptied schema, and taking all that back."""
        await self._driver.execute("SAVEPOINT trial")
        await self._drop(present)
        await self._migrate(revision)
        made = await catalog.read_objects(self._driver)
        await self._driver.execute("ROLLBACK TO trial; RELEASE trial")
        return made

    async def _drop(self, objects: set[SchemaObject]) -> None:
        for kind, identity in sorted(objects):
            await self._driver.execute(f"DROP {kind} IF EXISTS {identity} CASCADE")

    async def _migrate(self, revision: str) -> None:
        def upgrade(connection: Connection) -> None:
            config = alembic_config()
            config.attributes["connection"] = connection
            command.upgrade(config, revision)

        await self._connection.run_sync(upgrade)


async def _pieces(archive: ArchiveReader, member: str) -> AsyncIterator[bytes]:
    for piece in archive.pieces(member):
        yield piece
