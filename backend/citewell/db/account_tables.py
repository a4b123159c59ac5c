"""Users, their groups, what they did, and the settings that admins keep."""

from typing import Any, Literal
from uuid import UUID

from sqlalchemy import BigInteger, ForeignKey, Identity, Index, Text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import RandomId, Table, Timestamp

Role = Literal["admin", "member"]


class User(Table):
    __tablename__ = "users"

    id: Mapped[RandomId]
    username: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    role: Mapped[Role] = mapped_column(Text)
    session_epoch: Mapped[int] = mapped_column(default=0)
    """Sessions begun under an earlier number have ended."""
    created_at: Mapped[Timestamp]


class Group(Table):
    __tablename__ = "groups"

    id: Mapped[RandomId]
    name: Mapped[str]
    folded_name: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[Timestamp]


class Membership(Table):
    __tablename__ = "memberships"

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), primary_key=True)
    group_id: Mapped[UUID] = mapped_column(ForeignKey("groups.id", ondelete="CASCADE"), primary_key=True, index=True)


class AuditRecord(Table):
    """It has no foreign keys, and repeats names, because it outlasts what it tells of."""

    __tablename__ = "audit"
    __table_args__ = (Index(None, "target_id", "id"),)

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    created_at: Mapped[Timestamp]
    actor_id: Mapped[UUID | None]
    actor: Mapped[str]
    action: Mapped[str]
    target_id: Mapped[UUID | None]
    target: Mapped[str]
    outcome: Mapped[str]
    duration_ms: Mapped[int | None]
    detail: Mapped[dict[str, Any]]


class Setting(Table):
    __tablename__ = "settings"

    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any] = mapped_column(JSONB)
