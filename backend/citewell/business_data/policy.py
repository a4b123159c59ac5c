"""What of a database may be read. Whatever a policy does not name is closed."""

import re
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import replace

from citewell.business_data.names import Directory
from citewell.business_data.schema import Join, Schema
from citewell.core.errors import InvalidInputError
from citewell.core.shapes import Shape
from citewell.db.knowledge_tables import Visibility

ColumnState = Literal["allowed", "denied", "new", "closed"]
"""A new column came after the policy. A closed one is in a table that is not allowed."""

REFRESH_ADVICE = "If it is new, refresh the data source first."
_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SECRET = re.compile(
    r"pass(?:word|wd|wort|phrase|code|port)|\b(?:pass|pw|pwd|pin|salt|hash|digest|secrets?|token|credentials?|t?otp|mfa"
    r"|ssn|iban|cvv|cvc|salary|salaries|dob|birth ?da(?:te|y)|date of birth|social security|credit ?card"
    r"|(?:api|access|private|secret|signing|encryption|session) ?key|(?:security|recovery|reset) (?:code|answer)s?"
    r"|(?:card|cc|bank account|routing|tax|national|national insurance) ?(?:number|num|no|id))\b"
)


class Policy(Shape, frozen=True, forbid_unknown_fields=True):
    """Unknown fields are refused, since a misspelt `deniedColumns` would leave its columns open."""

    allowed_tables: list[str]
    denied_columns: list[str] = field(default_factory=list)
    allowed_columns: list[str] = field(default_factory=list)
    """Opens columns that came after their table was allowed."""
    groups: list[str] = field(default_factory=list)
    visibility: Visibility = "private"
    max_rows: Annotated[int, Meta(ge=1, le=10_000)] = 1000
    timeout_seconds: Annotated[float, Meta(ge=0.1, le=120)] = 15


class Grant(Shape, frozen=True):
    """A policy's tables and limits, spelt out against the schema as it stood."""

    allowed: dict[str, list[str]]
    denied: dict[str, list[str]]
    max_rows: int
    timeout_seconds: float

    def state(self, table: str, column: str) -> ColumnState:
        if column in self.denied.get(table, ()):
            return "denied"
        if table not in self.allowed:
            return "closed"
        return "allowed" if column in self.allowed[table] else "new"


def grant_for(policy: Policy, inspected: Schema, before: Grant | None) -> Grant:
    directory = Directory(inspected, REFRESH_ADVICE)
    tables = {table.full_name: table for table in map(directory.table, policy.allowed_tables)}
    denied, opened = (_by_table(directory, names) for names in (policy.denied_columns, policy.allowed_columns))
    for name, columns in opened.items():
        if name not in tables:
            raise InvalidInputError(f"“{name}.{columns[0]}” is in a table that is not allowed. Add “{name}” too.")
    allowed = {
        name: [
            column.name
            for column in table.columns
            if column.name not in denied.get(name, ())
            and (before is None or before.state(name, column.name) != "new" or column.name in opened.get(name, ()))
        ]
        for name, table in tables.items()
    }
    return Grant(allowed, denied, policy.max_rows, policy.timeout_seconds)


def allowed_part(inspected: Schema, grant: Grant) -> Schema:
    tables = []
    for table in inspected.tables:
        names = set(grant.allowed.get(table.full_name, ()))
        if columns := [column for column in table.columns if column.name in names]:
            key = table.primary_key if names.issuperset(table.primary_key) else []
            tables.append(replace(table, columns=columns, primary_key=key))
    schema = replace(inspected, tables=tables)
    return replace(schema, joins=joins_within(schema, inspected.joins))


def joins_within(schema: Schema, joins: list[Join]) -> list[Join]:
    columns = {table.full_name: {column.name for column in table.columns} for table in schema.tables}
    return [
        join
        for join in joins
        if columns.get(join.table, set()).issuperset(join.columns)
        and columns.get(join.to_table, set()).issuperset(join.to_columns)
    ]


def is_likely_secret(column: str) -> bool:
    return bool(_SECRET.search(re.sub(r"[\W_\d]+", " ", _WORD_START.sub(" ", column)).lower()))


def _by_table(directory: Directory, names: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for table, column in map(directory.dotted, dict.fromkeys(names)):
        if column.name not in (columns := found.setdefault(table.full_name, [])):
            columns.append(column.name)
    return found
