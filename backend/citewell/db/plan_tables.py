"""Plans, and every version of each."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ARRAY, ForeignKey, Index, Text, Uuid, text
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import RandomId, Table, Timestamp
from citewell.db.knowledge_tables import Visibility


class Plan(Table):
    """Its names are those of its latest version. A deleted plan stays for its runs, and gives its names up."""

    __tablename__ = "plans"
    __table_args__ = (
        Index(None, "folded_group", "folded_tool_name", unique=True, postgresql_where=text("deleted_at IS NULL")),
    )

    id: Mapped[RandomId]
    name: Mapped[str]
    folded_name: Mapped[str]
    folded_group: Mapped[str]
    folded_tool_name: Mapped[str]
    version: Mapped[int]
    published: Mapped[bool]
    visibility: Mapped[Visibility] = mapped_column(Text)
    group_ids: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid))
    as_tool: Mapped[bool]
    created_at: Mapped[Timestamp]
    deleted_at: Mapped[datetime | None]


class PlanVersion(Table):
    """Never changes."""

    __tablename__ = "plan_versions"

    plan_id: Mapped[UUID] = mapped_column(ForeignKey("plans.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    definition: Mapped[str]
    """JSON as text, since JSONB would reorder arguments and a schema's properties."""
    author: Mapped[str]
    restored_from: Mapped[int | None]
    created_at: Mapped[Timestamp]
