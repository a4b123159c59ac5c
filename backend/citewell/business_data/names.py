"""Finds the table or column that an admin means, and writes names into SQL."""

from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Generic, TypeVar

from sqlglot import exp

from citewell.business_data.schema import Column, Schema, Table
from citewell.core.errors import InvalidInputError

Named = TypeVar("Named")

_LONGEST_NAME = 300


class Directory:
    """`advice` ends the message about a name that is not there."""

    def __init__(self, schema: Schema, advice: str) -> None:
        self._advice = advice
        self._tables = _Index((table.full_name, table) for table in schema.tables)
        default = f"{schema.default_namespace}."
        self._aliases = _Index(
            (table.name if table.namespace else default + table.name, table) for table in schema.tables
        )

    def table(self, name: str) -> Table:
        found = self._tables_named(name)
        return self._only([(table.full_name, table) for table in found], "table", name, self._tables.exact)

    def column(self, table: Table, name: str) -> Column:
        found = [(f"{table.full_name}.{column.name}", column) for column in _columns_named(table, name)]
        known = (f"{table.full_name}.{column.name}" for column in table.columns)
        return self._only(found, "column", f"{table.full_name}.{name}", known)

    def dotted(self, name: str) -> tuple[Table, Column]:
        """`table.column`, where either part may have dots of its own."""
        cuts = [(name[:at], name[at + 1 :]) for at, letter in enumerate(name[:_LONGEST_NAME]) if letter == "."]
        if not cuts:
            raise InvalidInputError(f"“{name[:_LONGEST_NAME]}” names no table. Write a column as table.column.")
        before, after = next((cut for cut in reversed(cuts) if self._tables_named(cut[0])), cuts[-1])
        table = self.table(before)
        return table, self.column(table, after)

    def _tables_named(self, name: str) -> list[Table]:
        return self._tables.find(name) or self._aliases.find(name)

    def _only(self, found: list[tuple[str, Named]], what: str, name: str, known: Iterable[str]) -> Named:
        if len(found) == 1:
            return found[0][1]
        name = name[:_LONGEST_NAME]
        if found:
            choices = " or ".join(f"“{each}”" for each, _ in found)
            raise InvalidInputError(f"“{name}” could be the {what} {choices}. Write it exactly as one of them.")
        folded = {each.casefold(): each for each in known}
        near = get_close_matches(name.casefold(), folded, n=1, cutoff=0.8)
        advice = f"Did you mean “{folded[near[0]]}”?" if near else self._advice
        raise InvalidInputError(f"There is no {what} “{name}”. {advice}")


class _Index(Generic[Named]):
    def __init__(self, entries: Iterable[tuple[str, Named]]) -> None:
        self.exact: dict[str, list[Named]] = defaultdict(list)
        self._folded: dict[str, list[Named]] = defaultdict(list)
        for name, entry in entries:
            self.exact[name].append(entry)
            self._folded[name.strip().casefold()].append(entry)

    def find(self, name: str) -> list[Named]:
        return self.exact.get(name) or self._folded.get(name.strip().casefold(), [])


def _columns_named(table: Table, name: str) -> list[Column]:
    return _Index((column.name, column) for column in table.columns).find(name)


def table_node(table: Table) -> exp.Table:
    return exp.table_(table.name, db=table.namespace, quoted=True)


def column_node(name: str, table: Table | None = None) -> exp.Column:
    return exp.column(name, table=table.name if table else None, db=table.namespace if table else None, quoted=True)
