"""A source as admins see it: all that is in it, and what the policy makes of each part."""

from datetime import datetime
from uuid import UUID

from msgspec import convert
from msgspec.structs import asdict

from citewell.business_data.notes import Notes
from citewell.business_data.policy import ColumnState, Grant, Policy, is_likely_secret
from citewell.business_data.schema import ColumnKind, Dialect, Join, Schema, Table
from citewell.core.shapes import Shape
from citewell.db.data_source_tables import DataSource
from citewell.db.knowledge_tables import Visibility

CAN_WRITE = "This login can change data. Citewell only reads, but a login that may only read is safer."


class ColumnOverview(Shape, frozen=True):
    name: str
    kind: ColumnKind
    type: str
    comment: str
    """The database's own."""
    is_key: bool
    is_likely_secret: bool
    state: ColumnState


class TableOverview(Shape, frozen=True):
    name: str
    comment: str
    is_allowed: bool
    columns: list[ColumnOverview]


class DataSourceInfo(Shape, frozen=True):
    id: UUID
    name: str
    dialect: Dialect
    address: str | None
    """The URL without its password. A source that was made from a document has none."""
    document_id: UUID | None
    can_write: bool
    visibility: Visibility | None
    """None until a policy is saved."""
    table_count: int
    allowed_table_count: int
    new_column_count: int
    warnings: list[str]
    refreshed_at: datetime


class DataSourceDetail(DataSourceInfo, frozen=True):
    tables: list[TableOverview]
    joins: list[Join]
    """The database's foreign keys."""
    policy: Policy | None
    notes: Notes


def summary(source: DataSource) -> DataSourceInfo:
    schema, grant = convert(source.inspected, Schema), convert(source.grant, Grant | None)
    allowed = [table for table in schema.tables if grant and table.full_name in grant.allowed]
    states = [grant.state(table.full_name, column.name) for table in allowed for column in table.columns]
    return DataSourceInfo(
        id=source.id,
        name=source.name,
        dialect=schema.dialect,
        address=source.address,
        document_id=source.document_id,
        can_write=source.can_write,
        visibility=source.visibility if grant else None,
        table_count=len(schema.tables),
        allowed_table_count=len(allowed),
        new_column_count=states.count("new"),
        warnings=[CAN_WRITE] * source.can_write + source.warnings,
        refreshed_at=source.refreshed_at,
    )


def detail(source: DataSource, groups: list[str]) -> DataSourceDetail:
    schema, grant = convert(source.inspected, Schema), convert(source.grant, Grant | None)
    tables = [_table(table, grant) for table in schema.tables]
    policy = (
        None
        if grant is None
        else Policy(
            allowed_tables=[table.name for table in tables if table.is_allowed],
            denied_columns=[
                f"{table.name}.{column.name}"
                for table in tables
                for column in table.columns
                if column.state == "denied"
            ],
            groups=groups if source.visibility == "private" else [],
            visibility=source.visibility,
            max_rows=grant.max_rows,
            timeout_seconds=grant.timeout_seconds,
        )
    )
    notes = convert(source.notes, Notes)
    return DataSourceDetail(**asdict(summary(source)), tables=tables, joins=schema.joins, policy=policy, notes=notes)


def _table(table: Table, grant: Grant | None) -> TableOverview:
    columns = [
        ColumnOverview(
            name=column.name,
            kind=column.kind,
            type=column.type,
            comment=column.description,
            is_key=column.name in table.primary_key,
            is_likely_secret=is_likely_secret(column.name),
            state=grant.state(table.full_name, column.name) if grant else "closed",
        )
        for column in table.columns
    ]
    return TableOverview(table.full_name, table.description, bool(grant and table.full_name in grant.allowed), columns)
