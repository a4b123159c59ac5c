"""Reading the audit log, the system log and the ratings: a page at a time, or all that matches as CSV."""

import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar
from uuid import UUID

import msgspec
from sqlalchemy import ColumnElement, Row, Text, cast, func, or_, select

from citewell.core.results import Cell
from citewell.core.shapes import Page, Shape
from citewell.core.text import storable
from citewell.db.account_tables import AuditRecord
from citewell.db.connection import Database
from citewell.db.feedback_tables import Rating
from citewell.db.log_tables import Level, SystemRecord
from citewell.db.paging import Window, fetch_page
from citewell.runs.export import csv_lines

_EXPORT_BATCH = 500


class AuditEntry(Shape, frozen=True):
    id: int
    at: datetime
    actor: str
    """A username, or (guest), (unknown), (operator), (sync) or (system)."""
    address: str | None
    action: str
    target: str
    target_id: UUID | None
    outcome: str
    """ok, refused, failed or stopped."""
    duration_ms: int | None
    detail: dict[str, Any]


class SystemEntry(Shape, frozen=True):
    id: int
    at: datetime
    level: Level
    source: str
    message: str
    trace: str | None
    count: int
    """How often it happened in quick succession."""


Entry = TypeVar("Entry", bound=Shape)
LogTable = type[AuditRecord | SystemRecord | Rating]


@dataclass(frozen=True)
class LogFilter:
    since: datetime | None
    until: datetime | None
    text: str | None
    exactly: dict[str, str | None]
    """By column, whatever the letter case."""


class Log(Generic[Entry]):
    def __init__(self, database: Database, table: LogTable, entry: type[Entry], searched: Sequence[str]) -> None:
        self._database = database
        self._table = table
        self._entry: type[Entry] = entry
        self._searched = searched
        self._columns = [getattr(table, "created_at" if name == "at" else name) for name in entry.__struct_fields__]

    async def page(self, wanted: LogFilter, window: Window) -> Page[Entry]:
        query = select(*self._columns).where(*self._conditions(wanted)).order_by(self._table.id.desc())
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
        return Page([self._entry(*row) for row in rows], total)

    async def values_of(self, column: str) -> Page[str]:
        async with self._database.session() as session:
            values = sorted(await session.scalars(select(getattr(self._table, column)).distinct()))
        return Page(values, len(values))

    async def as_csv(self, wanted: LogFilter) -> AsyncIterator[bytes]:
        """No connection is held between batches, however slowly the reader takes them."""
        heading: Sequence[Sequence[Cell]] = [self._entry.__struct_encode_fields__]
        query = select(*self._columns).where(*self._conditions(wanted)).order_by(self._table.id.desc())
        rest = query
        while True:
            async with self._database.session() as session:
                rows: Sequence[Row[*tuple[Any, ...]]] = (await session.execute(rest.limit(_EXPORT_BATCH))).all()
            lines = csv_lines([*heading, *([*map(_as_cell, row)] for row in rows)])
            yield lines.encode("utf-8-sig" if heading else "utf-8")
            if len(rows) < _EXPORT_BATCH:
                return
            heading, rest = [], query.where(self._table.id < rows[-1].id)

    def _conditions(self, wanted: LogFilter) -> list[ColumnElement[bool]]:
        table = self._table
        conditions = [
            func.lower(getattr(table, column)) == func.lower(storable(value).strip())
            for column, value in wanted.exactly.items()
            if value
        ]
        if wanted.since:
            conditions.append(table.created_at >= _zoned(wanted.since))
        if wanted.until:
            conditions.append(table.created_at < _zoned(wanted.until))
        texts = [cast(getattr(table, column), Text) for column in self._searched]
        for word in storable(wanted.text or "").split():
            conditions.append(or_(*(text.icontains(word, autoescape=True) for text in texts)))
        return conditions


def audit_log(database: Database) -> Log[AuditEntry]:
    return Log(database, AuditRecord, AuditEntry, ["actor", "address", "action", "target", "target_id", "detail"])


def system_log(database: Database) -> Log[SystemEntry]:
    return Log(database, SystemRecord, SystemEntry, ["source", "message", "trace"])


def _zoned(moment: datetime) -> datetime:
    """The first and last years have moments that UTC cannot hold."""
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return min(max(moment, datetime(1970, 1, 1, tzinfo=UTC)), datetime(9000, 1, 1, tzinfo=UTC))


def _as_cell(value: object) -> Cell:
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    cell: Cell = msgspec.to_builtins(value)
    return cell
