"""A database's tables, keys and comments, by way of SQLAlchemy's inspector."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

from msgspec.structs import replace
from sqlalchemy import Inspector, text, types
from sqlalchemy.dialects import mysql, postgresql
from sqlalchemy.engine import ObjectKind
from sqlalchemy.engine.interfaces import ReflectedColumn, ReflectedIndex
from sqlalchemy.exc import CompileError, DBAPIError, InvalidRequestError

from citewell.business_data.schema import Column, ColumnKind, Join, Table

Named = TypeVar("Named")
_KINDS: tuple[tuple[ColumnKind, tuple[type, ...]], ...] = (
    ("boolean", (types.Boolean,)),
    ("integer", (types.Integer, mysql.YEAR)),
    ("decimal", (types.Numeric, types.Float, postgresql.MONEY)),
    ("datetime", (types.DateTime,)),
    ("date", (types.Date,)),
    ("text", (types.String,)),
)


def read_tables(
    inspector: Inspector, names: Collection[str], *, namespace: str | None = None, default: str | None = None
) -> tuple[list[Table], list[Join]]:
    which: dict[str, Any] = {"schema": namespace, "filter_names": list(names), "kind": ObjectKind.ANY}
    if not names:
        return [], []
    primary_keys = inspector.get_multi_pk_constraint(**which)
    indexes = inspector.get_multi_indexes(**which, include_auto_indexes=True)
    comments = inspector.get_multi_table_comment(**which) if inspector.dialect.supports_comments else {}
    foreign_keys = inspector.get_multi_foreign_keys(**which)
    tables, joins = [], []
    for key, columns in sorted(inspector.get_multi_columns(**which).items()):
        primary_key = primary_keys[key]["constrained_columns"] if key in primary_keys else []
        unique = [primary_key, *(index["column_names"] for index in indexes.get(key, ()) if _is_unique(index))]
        table = Table(
            name=key[1],
            namespace=None if namespace == default else namespace,
            columns=[_column(column, inspector, is_unique=[column["name"]] in unique) for column in columns],
            primary_key=primary_key,
            description=(comments[key]["text"] if key in comments else None) or "",
        )
        tables.append(table)
        for found in foreign_keys.get(key, ()):
            elsewhere = "" if found["referred_schema"] in (None, default) else f"{found['referred_schema']}."
            joins.append(
                Join(
                    table=table.full_name,
                    columns=found["constrained_columns"],
                    to_table=elsewhere + found["referred_table"],
                    to_columns=found["referred_columns"],
                )
            )
    return tables, joins


def read_readable_tables(inspector: Inspector) -> tuple[list[Table], list[Join]]:
    """In MySQL and SQLite a view can outlive its table. It must not hide the rest."""
    return _read_what_works(inspector, sorted([*inspector.get_table_names(), *inspector.get_view_names()]))


def _read_what_works(inspector: Inspector, names: list[str]) -> tuple[list[Table], list[Join]]:
    try:
        return read_tables(inspector, names)
    except (DBAPIError, InvalidRequestError):
        # This fails too if it is the connection that is at fault.
        inspector.bind.execute(text("SELECT 1"))  # type: ignore[union-attr]
        if len(names) == 1:
            return [], []
    first, second = (_read_what_works(inspector, half) for half in (names[: len(names) // 2], names[len(names) // 2 :]))
    return first[0] + second[0], first[1] + second[1]


def joins_among(tables: list[Table], joins: list[Join]) -> list[Join]:
    """SQLite keeps a foreign key as it was typed: in any letter case, and even to a table that is not there."""
    by_name = _by_any_case({table.full_name: table for table in tables})
    kept = []
    for join in joins:
        if target := by_name.get(join.to_table) or by_name.get(join.to_table.lower()):
            names = _by_any_case({column.name: column.name for column in target.columns})
            to_columns = [names.get(name) or names.get(name.lower(), "") for name in join.to_columns]
            to_columns = to_columns or target.primary_key
            if all(to_columns) and len(to_columns) == len(join.columns):
                kept.append(replace(join, to_table=target.full_name, to_columns=to_columns))
    return kept


def _by_any_case(named: Mapping[str, Named]) -> dict[str, Named]:
    return {**{name.lower(): value for name, value in named.items()}, **named}


def _is_unique(index: ReflectedIndex) -> bool:
    is_partial = any(option.endswith("_where") for option in index.get("dialect_options", ()))
    return bool(index["unique"]) and not is_partial


def _column(column: ReflectedColumn, inspector: Inspector, *, is_unique: bool) -> Column:
    declared = column["type"]
    try:
        name = declared.compile(inspector.dialect)
    except CompileError:
        name = ""
    return Column(
        name=column["name"],
        kind=_kind(declared),
        type=name.partition(" COLLATE ")[0].partition(" CHARACTER SET ")[0],
        is_unique=is_unique,
        description=column.get("comment") or "",
    )


def _kind(declared: object) -> ColumnKind:
    if isinstance(declared, postgresql.DOMAIN):
        return _kind(declared.data_type)
    if isinstance(declared, mysql.TINYINT) and declared.display_width == 1:
        return "boolean"
    return next((kind for kind, classes in _KINDS if isinstance(declared, classes)), "other")
