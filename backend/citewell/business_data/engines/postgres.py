"""PostgreSQL."""

import asyncio
import math
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from decimal import Decimal

import asyncpg
import sqlalchemy
from sqlalchemy import URL, Connection, NullPool, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import create_async_engine

from citewell.business_data.engines.cells import MAX_CELL_CHARACTERS, RowCollector, Rows
from citewell.business_data.engines.engine import CONNECT_SECONDS, INSPECT_SECONDS, Engine
from citewell.business_data.engines.errors import QueryTimeoutError, rejected, unreachable
from citewell.business_data.engines.inspection import joins_among, read_tables
from citewell.business_data.guard import GuardedSql
from citewell.business_data.schema import Join, Schema, Table
from citewell.core.results import CellKind
from citewell.db.connection import Database

_CELLS_A_FETCH = 1000
_TYPES: dict[str, tuple[CellKind, Callable[[str], object]]] = {
    **dict.fromkeys(("int2", "int4", "int8"), ("number", int)),
    **dict.fromkeys(("float4", "float8"), ("number", float)),
    **dict.fromkeys(("numeric", "money"), ("number", Decimal)),
    **dict.fromkeys(("date", "timestamp", "timestamptz"), ("date", str)),
    "bool": ("boolean", lambda text: text == "true"),
}
# Only for the transaction, since a pooler may hand the connection on. The guard's quoting relies on the first.
# A server ignores a cancellation that comes between two messages. With the last, it sees the connection close instead.
_SETTINGS = """
    SET LOCAL standard_conforming_strings = on;
    SET LOCAL statement_timeout = {milliseconds};
    SET LOCAL DateStyle = ISO;
    SET LOCAL IntervalStyle = postgres;
    SET LOCAL extra_float_digits = 1;
    SET LOCAL bytea_output = hex;
    SELECT set_config('client_connection_check_interval', '1s', true)
    WHERE current_setting('server_version_num')::int >= 140000 AND version() LIKE '%-linux-%'
"""
_RELATIONS = """
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
"""
_READABLE = f"""
    SELECT n.nspname::text, array_agg(c.relname::text) {_RELATIONS} AND NOT c.relispartition
    AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT') GROUP BY 1 ORDER BY 1
"""
_CAN_WRITE = f"""
    SELECT (SELECT rolsuper OR rolcreaterole OR rolcreatedb FROM pg_roles WHERE rolname = current_user)
    OR has_database_privilege(current_database(), 'CREATE')
    OR EXISTS (SELECT {_RELATIONS} AND (
        has_table_privilege(c.oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(c.oid, 'INSERT, UPDATE')))
"""
_IDENTITY = """
    SELECT system_identifier || '/' || d.oid FROM pg_control_system(), pg_database d WHERE datname = current_database()
"""


class PostgresEngine(Engine):
    def __init__(self, url: URL) -> None:
        super().__init__()
        self._url = url.set(drivername="postgresql")

    async def is_citewells_own(self, database: Database) -> bool:
        # An advisory lock belongs to one database, by whatever address, pooler or login it is reached.
        key = secrets.randbits(63)
        async with self._turn(INSPECT_SECONDS), database.session() as own, self._reading(INSPECT_SECONDS) as other:
            await own.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": key})
            if await other.fetchval("SELECT pg_is_in_recovery()"):
                # A standby does not see its primary's locks.
                return bool(await other.fetchval(_IDENTITY) == await own.scalar(text(_IDENTITY)))
            return not await other.fetchval("SELECT pg_try_advisory_xact_lock($1)", key)

    async def _inspect(self) -> Schema:
        engine = create_async_engine("postgresql+asyncpg://", async_creator=self._connect, poolclass=NullPool)
        try:
            async with engine.connect() as connection:
                return await connection.run_sync(_read_schema)
        except (DBAPIError, OSError) as error:
            raise unreachable(getattr(error, "orig", error), self._url.password) from None

    async def _run(self, guarded: GuardedSql, seconds: float) -> Rows:
        collector = RowCollector(guarded.max_rows)
        async with self._reading(seconds) as connection:
            columns = (await connection.prepare(guarded.statement, name="")).get_attributes()
            if not columns:
                raise rejected("it selects no column")
            types = [_TYPES.get(column.type.name, ("text", str)) for column in columns]
            records = connection.cursor(
                _as_text(guarded.statement, [column.type for column in columns]),
                prefetch=math.ceil(_CELLS_A_FETCH / len(columns)),
            )
            async for record in records:
                values = [None if cell is None else read(cell) for cell, (_, read) in zip(record, types, strict=True)]
                if not collector.add(values):
                    break
        return Rows([column.name for column in columns], [kind for kind, _ in types], collector.rows, collector.is_cut)

    async def _can_write(self) -> bool:
        async with self._reading(INSPECT_SECONDS) as connection:
            return bool(await connection.fetchval(_CAN_WRITE))

    async def _connect(self) -> asyncpg.Connection:
        try:
            return await asyncpg.connect(
                self._url.render_as_string(hide_password=False),
                # Given none, asyncpg would offer the host the one in Citewell's own environment or ~/.pgpass.
                password=self._url.password or "",
                timeout=CONNECT_SECONDS,
                statement_cache_size=0,
                server_settings={"application_name": "citewell"},
            )
        except (OSError, ValueError, OverflowError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            raise unreachable(error, self._url.password) from None

    @asynccontextmanager
    async def _reading(self, seconds: float) -> AsyncIterator[asyncpg.Connection]:
        connection = await self._connect()
        try:
            await connection.transaction(readonly=True).start()
            await connection.execute(_SETTINGS.format(milliseconds=math.ceil(seconds * 1000)))
            # The server's timeout starts anew with each fetch.
            async with asyncio.timeout(seconds):
                yield connection
        except (asyncpg.QueryCanceledError, TimeoutError):
            raise QueryTimeoutError(seconds) from None
        except (
            OSError,
            asyncpg.InterfaceError,
            asyncpg.PostgresConnectionError,
            asyncpg.OperatorInterventionError,
        ) as error:
            raise unreachable(error, self._url.password) from None
        except asyncpg.PostgresError as error:
            # Without its hint and detail, which may name a column that is not allowed.
            raise rejected(error.args[0]) from None
        finally:
            # This waits for a cancellation to reach the server, and rolls back.
            with suppress(OSError, asyncpg.PostgresError, asyncpg.InterfaceError):
                await connection.close(timeout=CONNECT_SECONDS)


def _as_text(statement: str, types: list[asyncpg.types.Type]) -> str:
    """The server cuts a giant cell before sending it, and its text holds what Python's types cannot."""
    names = [f"c{number}" for number, _ in enumerate(types)]
    cells = []
    for name, type_ in zip(names, types, strict=True):
        is_array = type_.kind == "array" or type_.name.endswith("[]")
        value = f"to_json({name})" if is_array else f"{name}::numeric" if type_.name == "money" else name
        cells.append(f"left({value}::text, {MAX_CELL_CHARACTERS + 1})")
    return f"SELECT {', '.join(cells)} FROM ({statement}) AS result({', '.join(names)})"


def _read_schema(connection: Connection) -> Schema:
    inspector = sqlalchemy.inspect(connection)
    default = inspector.default_schema_name
    # So that each foreign key names the schema that it refers to.
    connection.exec_driver_sql("SET LOCAL search_path = pg_catalog")
    tables: list[Table] = []
    joins: list[Join] = []
    for namespace, names in connection.exec_driver_sql(_READABLE).all():
        more_tables, more_joins = read_tables(inspector, names, namespace=namespace, default=default)
        tables += more_tables
        joins += more_joins
    return Schema(dialect="postgres", tables=tables, joins=joins_among(tables, joins), default_namespace=default or "")
