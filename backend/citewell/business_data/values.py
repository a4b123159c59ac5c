"""Reads the values that text columns hold, within bounds, so that "Germany" can be told to be a country."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable

from sqlglot import exp

from citewell.business_data.engines import Rows, SourceDownError
from citewell.business_data.keys import counting_query, likely_keys
from citewell.business_data.names import column_node, table_node
from citewell.business_data.schema import Column, ColumnValues, Schema, Table
from citewell.core.errors import InvalidInputError

MOST_IN_A_COLUMN = 20_000
MOST_IN_ALL = 400_000
ROWS_LOOKED_AT = 200_000
LONGEST_VALUE = 200
SECONDS_IN_ALL = 90
_SMALL_TABLE_CELLS = 5_000

Run = Callable[[str, Schema, int], Awaitable[Rows]]
"""Takes SQL, the schema to guard it by, and the most rows to give."""


class ValueReading:
    """One pass over a schema. `found` and `keys` grow as it goes."""

    def __init__(self, schema: Schema, run: Run) -> None:
        self.found: dict[tuple[str, str], ColumnValues] = {}
        self.keys: set[tuple[str, str]] = set()
        self.has_reply = asyncio.Event()
        self._schema = schema
        self._run = run
        self._room = MOST_IN_ALL

    async def read(self) -> None:
        """Small tables first, each in one query, so that a large one cannot use up the time or the room."""
        deadline = time.monotonic() + SECONDS_IN_ALL
        large: list[tuple[Table, Column]] = []
        for table in self._by_interest():
            columns = [column for column in table.columns if column.kind == "text"]
            if columns and self._may_go_on(deadline) and not await self._read_small(table, columns):
                large += [(table, column) for column in columns]
        for table in self._by_interest():
            if (columns := likely_keys(table)) and time.monotonic() < deadline:
                await self._measure_keys(table, columns)
        for done, (table, column) in enumerate(large):
            if self._may_go_on(deadline):
                await self._read_large(table, column, min(MOST_IN_A_COLUMN, self._room // min(len(large) - done, 10)))

    def _may_go_on(self, deadline: float) -> bool:
        return self._room > 0 and time.monotonic() < deadline

    def _by_interest(self) -> list[Table]:
        used = {name for join in self._schema.joins for name in (join.table, join.to_table)}
        used |= {measure.table for measure in self._schema.measures}
        return sorted(self._schema.tables, key=lambda table: (not table.synonyms, table.full_name not in used))

    async def _read_small(self, table: Table, columns: list[Column]) -> bool:
        query = exp.select(*(_start_of(column).as_(f"value_{at}") for at, column in enumerate(columns)))
        rows = await self._rows(table, query.from_(table_node(table)), _SMALL_TABLE_CELLS // len(columns) + 1)
        if rows is None or rows.is_cut:
            return False
        for at, column in enumerate(columns):
            self._keep(table, column, Counter(row[at] for row in rows.rows), is_whole=True)
        return True

    async def _read_large(self, table: Table, column: Column, most: int) -> None:
        some = exp.select(_start_of(column).as_("found")).from_(table_node(table)).limit(ROWS_LOOKED_AT + 1)
        query = exp.select("found", "COUNT(*) AS times").from_(some.subquery("sample")).group_by("found")
        if rows := await self._rows(table, query.order_by("times DESC", "found"), max(most, 1)):
            is_whole = not rows.is_cut and sum(int(times or 0) for _, times in rows.rows) <= ROWS_LOOKED_AT
            self._keep(table, column, (value for value, _ in rows.rows), is_whole=is_whole)

    async def _measure_keys(self, table: Table, columns: list[Column]) -> None:
        if rows := await self._rows(table, counting_query(table, columns, most_rows=ROWS_LOOKED_AT + 1), 1):
            total, *different = (int(count or 0) for count in rows.rows[0])
            # A part of a table cannot show that no value comes twice.
            if 0 < total <= ROWS_LOOKED_AT:
                counted = zip(columns, different, strict=True)
                self.keys |= {(table.full_name, column.name) for column, count in counted if count == total}

    async def _rows(self, table: Table, query: exp.Select, most: int) -> Rows | None:
        dialect = self._schema.dialect
        try:
            rows = await self._run(query.sql(dialect), Schema(dialect, [table]), most)
        except SourceDownError:
            raise
        except InvalidInputError:
            rows = None
        self.has_reply.set()
        return rows

    def _keep(self, table: Table, column: Column, values: Iterable[object], *, is_whole: bool) -> None:
        texts = [value for value in values if isinstance(value, str) and value.strip()]
        short = sorted(text for text in texts if len(text) <= LONGEST_VALUE)
        self.found[table.full_name, column.name] = ColumnValues(short, is_whole and len(short) == len(texts))
        self._room -= len(short)


def _start_of(column: Column) -> exp.Substring:
    """One character more than is kept, which shows that a value is too long."""
    text = exp.cast(column_node(column.name), "text")
    return exp.Substring(this=text, start=exp.Literal.number(1), length=exp.Literal.number(LONGEST_VALUE + 1))
