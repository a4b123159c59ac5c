"""Keys of tables that declare none, such as the sheets of a workbook."""

from collections.abc import Set

from msgspec.structs import replace
from sqlglot import exp

from citewell.business_data.names import column_node, table_node
from citewell.business_data.plain.words import name_words, singular
from citewell.business_data.schema import Column, Schema, Table

Keys = Set[tuple[str, str]]
"""By the table's full name and the column's name."""


def likely_keys(table: Table) -> list[Column]:
    if table.primary_key:
        return []
    own = "".join(map(singular, name_words(table.name)))
    names = {"id", "code", f"{own}id", f"{own}code", f"{own[:1]}id"}
    return [each for each in table.columns if not each.is_unique and "".join(name_words(each.name)) in names]


def counting_query(table: Table, columns: list[Column], *, most_rows: int) -> exp.Select:
    """Gives the number of rows, and then of each column's different values, among which NULL is not counted."""
    some = exp.select(*(column_node(each.name).as_(f"key_{at}") for at, each in enumerate(columns)))
    counts = [f"COUNT(DISTINCT key_{at}) AS different_{at}" for at in range(len(columns))]
    return exp.select("COUNT(*) AS total", *counts).from_(
        some.from_(table_node(table)).limit(most_rows).subquery("sample")
    )


def with_keys(schema: Schema, keys: Keys) -> Schema:
    def marked(table: Table, column: Column) -> Column:
        return replace(column, is_unique=True) if (table.full_name, column.name) in keys else column

    tables = [replace(table, columns=[marked(table, column) for column in table.columns]) for table in schema.tables]
    return replace(schema, tables=tables)
