"""What a query read, so that its answer can be kept from someone who may no longer read it."""

import json
from collections.abc import Collection, Iterable
from uuid import UUID

import sqlglot
from sqlglot import exp

from citewell.business_data.schema import Schema, StoredValues, Table

_TELLING_LENGTH = 3


def of_source(source_id: UUID) -> str:
    return _part(source_id)


def footprint(source_id: UUID, schema: Schema, sql: str) -> set[str]:
    """The source, tables and columns that a statement which passed the guard can have read. It errs towards more."""
    tree = sqlglot.parse_one(sql, dialect=schema.dialect)
    named = {node.name.casefold() for node in tree.find_all(exp.Identifier)}
    tables = tables_in(schema, tree)
    takes_all = _takes_whole_rows(tree)
    parts = {of_source(source_id), *(_part(source_id, table.full_name) for table in tables)}
    return parts | {
        _part(source_id, table.full_name, column.name)
        for table in tables
        for column in table.columns
        if takes_all or column.name.casefold() in named
    }


def quoted_from(source_id: UUID, values: StoredValues, text: str) -> set[str]:
    """The columns whose stored values stand in the text, such as the choices for a misspelt name."""
    text = text.casefold()
    return {
        _part(source_id, table, column)
        for (table, column), stored in values.items()
        if any(len(value) >= _TELLING_LENGTH and value.casefold() in text for value in stored.values)
    }


def tables_in(schema: Schema, tree: exp.Expr) -> list[Table]:
    names = {node.name.casefold() for node in tree.find_all(exp.Table)}
    return [table for table in schema.tables if table.name.casefold() in names]


def still_allowed(parts: Collection[str], schemas: Iterable[tuple[UUID, Schema]]) -> set[str]:
    tables = {tuple(json.loads(part)[:2]) for part in parts}
    allowed = set()
    for source_id, schema in schemas:
        allowed.add(of_source(source_id))
        for table in schema.tables:
            if (str(source_id), table.full_name) in tables:
                allowed.add(_part(source_id, table.full_name))
                allowed.update(_part(source_id, table.full_name, column.name) for column in table.columns)
    return allowed.intersection(parts)


def _takes_whole_rows(tree: exp.Expr) -> bool:
    """Whether it can read a column without naming it."""
    tables = list(tree.find_all(exp.Table))
    aliases = {table.alias_or_name.casefold() for table in tables}
    columns = list(tree.find_all(exp.Column))
    return (
        any(not isinstance(star.parent, exp.Count) for star in tree.find_all(exp.Star))
        or any(not column.table and column.name.casefold() in aliases for column in columns)
        or any(table.alias_column_names for table in tables)
        or any(join.method == "NATURAL" for join in tree.find_all(exp.Join))
    )


def _part(source_id: UUID, *names: str) -> str:
    return json.dumps([str(source_id), *names])
