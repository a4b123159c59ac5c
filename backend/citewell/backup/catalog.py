"""What a database holds, asked of PostgreSQL rather than of the models, so that it is right at any revision."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import asyncpg
from alembic.script import ScriptDirectory
from sqlalchemy.ext.asyncio import AsyncConnection

from citewell.db.connection import Database
from citewell.db.migrate import alembic_config

VERSION_TABLE = "alembic_version"

Tables = dict[str, dict[str, str]]
"""Each table's columns, and their types."""

_SCHEMA = "(SELECT oid FROM pg_namespace WHERE nspname = current_schema())"
_COLUMNS = f"""
    SELECT relname, attname, typname FROM pg_class
    JOIN pg_attribute ON attrelid = pg_class.oid JOIN pg_type ON pg_type.oid = atttypid
    WHERE relnamespace = {_SCHEMA} AND relkind = 'r' AND attnum > 0 AND attgenerated = ''
        AND (pg_class.tableoid, pg_class.oid) NOT IN (SELECT classid, objid FROM pg_depend WHERE deptype = 'e')
    ORDER BY relname, attnum
"""
_OBJECTS = f"""
    SELECT type, identity FROM (
        SELECT tableoid, oid, relowner FROM pg_class
        WHERE relnamespace = {_SCHEMA} AND relkind IN ('r', 'p', 'v', 'm', 'S')
        UNION ALL SELECT tableoid, oid, proowner FROM pg_proc WHERE pronamespace = {_SCHEMA}
        UNION ALL SELECT tableoid, oid, typowner FROM pg_type WHERE typnamespace = {_SCHEMA}
    ) AS found (catalog, id, owner), pg_identify_object(catalog, id, 0)
    WHERE pg_has_role(owner, 'USAGE')
        AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = catalog AND objid = id AND deptype IN ('e', 'i'))
"""
_NO_TIME_LIMITS = """
    SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN (
        'statement_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout', 'idle_session_timeout'
    )
"""


class SchemaObject(NamedTuple):
    """As DROP takes it."""

    kind: str
    identity: str


@asynccontextmanager
async def patient_connection(database: Database) -> AsyncIterator[tuple[AsyncConnection, asyncpg.Connection]]:
    """One connection by both its interfaces, free of the server's time limits. Leaving rolls back and unlocks."""
    async with database.engine.connect() as connection:
        driver: Any = (await connection.get_raw_connection()).driver_connection
        try:
            await driver.execute(_NO_TIME_LIMITS)
            yield connection, driver
        finally:
            await connection.invalidate()


def known_revisions() -> list[str]:
    return [script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()]


async def read_tables(connection: asyncpg.Connection) -> Tables:
    tables: Tables = {}
    for table, column, kind in await connection.fetch(_COLUMNS):
        tables.setdefault(table, {})[column] = kind
    return tables


async def read_revision(connection: asyncpg.Connection) -> str | None:
    """None unless the database is Citewell's. Other programs use Alembic too."""
    if not {VERSION_TABLE, "documents", "run_events"} <= (await read_tables(connection)).keys():
        return None
    revision: str | None = await connection.fetchval(f"SELECT version_num FROM {VERSION_TABLE}")
    return revision


async def read_objects(connection: asyncpg.Connection) -> set[SchemaObject]:
    """Those in the schema that this login may drop, less those of extensions."""
    return {SchemaObject(*row) for row in await connection.fetch(_OBJECTS)}


async def read_sequences(connection: asyncpg.Connection) -> dict[str, int | None]:
    query = "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema()"
    return dict(await connection.fetch(query))


async def read_file_keys(connection: asyncpg.Connection) -> set[str]:
    """A column that points into the file store has a name that ends in `file_key`."""
    return {
        key
        for table, columns in (await read_tables(connection)).items()
        for column in columns
        if column.endswith("file_key")
        for (key,) in await connection.fetch(f"SELECT {quoted(column)} FROM {quoted(table)}")
        if key
    }


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
