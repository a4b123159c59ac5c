"""Services that offer tools, and what the admin decided about each tool."""

from typing import Any, Literal
from uuid import UUID

from sqlalchemy import ARRAY, ForeignKey, Index, Text, Uuid, text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from citewell.core.waiting import Risk
from citewell.db.base import RandomId, Table, Timestamp
from citewell.db.knowledge_tables import Visibility

Kind = Literal["http", "mcp", "a2a"]
Review = Literal["new", "changed"]


class ToolService(Table):
    __tablename__ = "tool_services"

    id: Mapped[RandomId]
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    kind: Mapped[Kind] = mapped_column(Text)
    url: Mapped[str]
    sealed_headers: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """Each value is sealed, and its name is not."""
    forward_headers: Mapped[list[str]] = mapped_column(ARRAY(Text), default=list)
    forward_cookies: Mapped[list[str]] = mapped_column(ARRAY(Text), default=list)
    skipped: Mapped[list[dict[str, str]]] = mapped_column(JSONB, default=list)
    error: Mapped[str | None]
    """Why the last discovery failed."""
    created_at: Mapped[Timestamp]
    refreshed_at: Mapped[Timestamp]


class ToolEntry(Table):
    """A service's tool with its switches, or only the switches of a tool from elsewhere."""

    __tablename__ = "tools"
    __table_args__ = (Index(None, "name", unique=True, postgresql_where=text("service_id IS NOT NULL")),)

    owner: Mapped[str] = mapped_column(primary_key=True)
    """Where it comes from, so that another tool that takes the name inherits nothing."""
    name: Mapped[str] = mapped_column(primary_key=True)
    service_id: Mapped[UUID | None] = mapped_column(ForeignKey("tool_services.id", ondelete="CASCADE"), index=True)
    operation: Mapped[str | None]
    """JSON as text, since JSONB would reorder a schema's properties."""
    definition: Mapped[str | None]
    """What the admin typed, for an HTTP tool that was defined by hand."""

    enabled: Mapped[bool | None]
    risk: Mapped[Risk | None] = mapped_column(Text)
    """Like `enabled`, None until the admin sets it."""
    visibility: Mapped[Visibility] = mapped_column(Text, default="private")
    group_ids: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid), default=list)
    exposed: Mapped[bool] = mapped_column(default=False)
    reviewed: Mapped[str | None]
    """The digest of what a remote tool said of itself when the admin last switched it."""
