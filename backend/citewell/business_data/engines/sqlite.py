"""SQLite."""

import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import sqlalchemy
from msgspec.structs import replace
from sqlalchemy import StaticPool
from sqlalchemy.exc import DBAPIError
from sqlglot import exp

from citewell.business_data.engines.addresses import inside
from citewell.business_data.engines.cells import ISO_DATE, RowCollector, Rows, decode
from citewell.business_data.engines.engine import INSPECT_SECONDS, Engine
from citewell.business_data.engines.errors import QueryError, QueryTimeoutError, SourceDownError, rejected
from citewell.business_data.engines.inspection import joins_among, read_readable_tables
from citewell.business_data.engines.threads import Result, in_thread
from citewell.business_data.guard import GuardedSql
from citewell.business_data.schema import Column, ColumnKind, Schema, Table
from citewell.core.results import CellKind

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_BAD_FILE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_BUSY)
_MAX_VALUE_BYTES = 64_000_000
_STEPS_BETWEEN_CHECKS = 50_000
_SAMPLE_ROWS = 200
_SAMPLE_SECONDS = 1
_CELL_KINDS: dict[ColumnKind | None, CellKind] = {
    "integer": "number",
    "decimal": "number",
    "date": "date",
    "datetime": "date",
}


class SqliteEngine(Engine):
    def __init__(self, path: Path, folder: Path) -> None:
        super().__init__()
        self._path = path
        self._folder = folder

    async def _inspect(self) -> Schema:
        return await self._reading(_read_schema, INSPECT_SECONDS)

    async def _run(self, guarded: GuardedSql, seconds: float) -> Rows:
        def fetch(connection: sqlite3.Connection) -> Rows:
            # A file that is open for reading still allows ATTACH and VACUUM INTO.
            connection.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
            )
            cursor = connection.execute(guarded.statement)
            collector = RowCollector(guarded.max_rows)
            seen: list[set[ColumnKind]] = [set() for _ in cursor.description]
            for values in cursor:
                if not collector.add(values):
                    break
                _note_kinds(values, seen)
            kinds = [_CELL_KINDS.get(_common_kind(kinds), "text") for kinds in seen]
            return Rows([column[0] for column in cursor.description], kinds, collector.rows, collector.is_cut)

        return await self._reading(fetch, seconds)

    async def _can_write(self) -> bool:
        return False

    async def _reading(self, work: Callable[[sqlite3.Connection], Result], seconds: float) -> Result:
        stopped = threading.Event()

        def run() -> Result:
            deadline = time.monotonic() + seconds
            # Again each time, since the file may have been swapped for a link.
            address = f"{inside(self._path, self._folder).as_uri()}?mode=ro"
            try:
                with closing(sqlite3.connect(address, uri=True, timeout=min(seconds, 5))) as connection:
                    connection.text_factory = decode
                    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
                    connection.set_progress_handler(
                        lambda: stopped.is_set() or time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS
                    )
                    return work(connection)
            except (sqlite3.Error, DBAPIError) as error:
                raise self._explained(getattr(error, "orig", error), seconds) from None

        return await in_thread(run, stop=stopped.set)

    def _explained(self, error: Exception, seconds: float) -> QueryError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_INTERRUPT:
            return QueryTimeoutError(seconds)
        if code in (*_BAD_FILE, sqlite3.SQLITE_IOERR):
            return SourceDownError(
                f"Cannot read {self._path.name}: {error}. Check that it is a SQLite file in the databases folder."
            )
        return rejected(error)


def _read_schema(connection: sqlite3.Connection) -> Schema:
    engine = sqlalchemy.create_engine("sqlite://", creator=lambda: connection, poolclass=StaticPool)
    with engine.connect() as wrapped:
        tables, joins = read_readable_tables(sqlalchemy.inspect(wrapped))
    tables = [_with_stored_kinds(table, connection) for table in tables]
    return Schema(dialect="sqlite", tables=tables, joins=joins_among(tables, joins), default_namespace="main")


def _with_stored_kinds(table: Table, connection: sqlite3.Connection) -> Table:
    """A declared type binds SQLite to nothing, so the first rows have a say."""
    names = ", ".join(_quoted(column.name) for column in table.columns)
    seen: list[set[ColumnKind]] = [set() for _ in table.columns]
    deadline = time.monotonic() + _SAMPLE_SECONDS
    connection.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
    # A view may be slow, or call a function of the program that made it.
    with suppress(sqlite3.OperationalError, sqlite3.DataError):
        for values in connection.execute(f"SELECT {names} FROM {_quoted(table.name)} LIMIT {_SAMPLE_ROWS}"):
            _note_kinds(values, seen)
    columns = [
        replace(column, kind=_fitting_kind(column, _common_kind(kinds)))
        for column, kinds in zip(table.columns, seen, strict=True)
    ]
    return replace(table, columns=columns)


def _fitting_kind(column: Column, stored: ColumnKind | None) -> ColumnKind:
    if stored is None or (stored == "integer" and column.kind in ("boolean", "decimal")):
        return column.kind
    return stored


def _note_kinds(values: Sequence[object], seen: list[set[ColumnKind]]) -> None:
    for value, kinds in zip(values, seen, strict=True):
        if isinstance(value, str) and value:
            date = ISO_DATE.fullmatch(value)
            kinds.add("text" if not date else "datetime" if date["time"] else "date")
        elif isinstance(value, int | float | bytes):
            kinds.add("integer" if isinstance(value, int) else "decimal" if isinstance(value, float) else "other")


def _common_kind(kinds: set[ColumnKind]) -> ColumnKind | None:
    if len(kinds) < 2:
        return next(iter(kinds), None)
    return "decimal" if kinds == {"integer", "decimal"} else "datetime" if kinds == {"date", "datetime"} else "text"


def _quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("sqlite")
