"""Bringing in a spreadsheet that is asked as data. Its schema is read from its tables, never taken on trust."""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec import to_builtins

from citewell.business_data.connections import give_name
from citewell.business_data.notes import askers_schema
from citewell.business_data.policy import Policy
from citewell.business_data.schema import Schema
from citewell.business_data.spreadsheets import inspect_tables
from citewell.core.errors import CitewellError, InvalidInputError
from citewell.db.data_source_tables import DataSource
from citewell.files.archive import ArchiveReader
from citewell.files.store import FileStore
from citewell.transfer.layout import SourceRecord

# Views, triggers, indexes, virtual tables and generated columns can all hold SQL of the sender's.
_MORE_THAN_ROWS = """
    SELECT 1 FROM sqlite_schema WHERE type <> 'table' OR rootpage = 0
    UNION ALL SELECT 1 FROM sqlite_schema AS t, pragma_table_xinfo(t.name) WHERE hidden OR dflt_value NOT NULL
"""


async def stored_source(archive: ArchiveReader, record: SourceRecord, files: FileStore, key: str) -> DataSource:
    """Stores its tables under the key."""
    schema = Schema("sqlite", [])
    if record.tables:
        with TemporaryDirectory(prefix="citewell-") as folder:
            path = Path(folder, "tables.sqlite")
            await asyncio.to_thread(_extract, archive, record.tables, path)
            try:
                schema = await inspect_tables(path)
            except CitewellError as error:
                raise archive.damaged(f"{record.tables} cannot be read") from error
            await files.put(key, path)
    source = DataSource(
        file_key=key,
        notation=to_builtins(record.notation),
        warnings=record.warnings,
        inspected=to_builtins(schema),
        visibility=record.visibility,
        notes=to_builtins(record.notes),
    )
    if record.policy:
        source.grant = to_builtins(record.policy)
    try:
        give_name(source, record.name)
        await asyncio.to_thread(_check_rules, record, schema)
    except (InvalidInputError, msgspec.ValidationError) as error:
        raise archive.damaged(f"the data source {record.name[:100]} cannot be used ({error})") from error
    return source


def _check_rules(record: SourceRecord, schema: Schema) -> None:
    if any(not join.columns or len(join.columns) != len(join.to_columns) for join in record.notes.joins):
        raise InvalidInputError("the columns of a join do not pair up")
    if grant := record.policy:
        limits = {"allowedTables": [], "maxRows": grant.max_rows, "timeoutSeconds": grant.timeout_seconds}
        msgspec.convert(limits, Policy)
        askers_schema(schema, grant, record.notes)


def _extract(archive: ArchiveReader, name: str, path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(archive.pieces(name))
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as tables:
            tables.execute("PRAGMA trusted_schema = OFF")
            if tables.execute(_MORE_THAN_ROWS).fetchone():
                raise archive.damaged(f"{name} holds more than plain tables")
            tables.execute("PRAGMA ignore_check_constraints = ON")
            is_sound = tables.execute("PRAGMA quick_check(1)").fetchone() == ("ok",)
    except (sqlite3.Error, UnicodeDecodeError):
        is_sound = False
    if not is_sound:
        raise archive.damaged(f"{name} is not a sound SQLite file")
