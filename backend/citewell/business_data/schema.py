"""What Citewell knows of a database. The schema that an asker gets holds only what the policy allows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import field

from citewell.core.shapes import Shape

Dialect = Literal["postgres", "mysql", "sqlite"]
"""As sqlglot names them."""
ColumnKind = Literal["text", "integer", "decimal", "date", "datetime", "boolean", "other"]
Aggregate = Literal["sum", "average", "minimum", "maximum"]


class Column(Shape, frozen=True):
    name: str
    kind: ColumnKind
    type: str = ""
    """As the database names it."""
    is_unique: bool = False
    description: str = ""
    synonyms: list[str] = field(default_factory=list)


class Table(Shape, frozen=True):
    name: str
    columns: list[Column]
    namespace: str | None = None
    """A PostgreSQL schema, where it is not the login's default."""
    primary_key: list[str] = field(default_factory=list)
    description: str = ""
    synonyms: list[str] = field(default_factory=list)

    @property
    def full_name(self) -> str:
        """What policies, joins, measures and stored values call it."""
        return f"{self.namespace}.{self.name}" if self.namespace else self.name


class Join(Shape, frozen=True):
    """Each row of `table` refers to at most one row of `to_table`."""

    table: str
    columns: list[str]
    to_table: str
    to_columns: list[str]


class Measure(Shape, frozen=True):
    name: str
    table: str
    expression: str
    """SQL for one row of the table, such as `price * quantity`. A column of a table it refers to is `table.column`."""
    aggregate: Aggregate = "sum"
    synonyms: list[str] = field(default_factory=list)


class Example(Shape, frozen=True):
    """A question with SQL that an admin has verified."""

    question: str
    sql: str


class Schema(Shape, frozen=True):
    dialect: Dialect
    tables: list[Table]
    joins: list[Join] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    default_namespace: str = ""
    """What SQL may write before a table that has no `namespace`."""


@dataclass(frozen=True)
class ColumnValues:
    values: Sequence[str]
    """Distinct, as stored."""
    is_whole: bool
    """False when the column holds more than these."""


StoredValues = Mapping[tuple[str, str], ColumnValues]
"""Of allowed text columns, by the table's full name and the column's name."""
