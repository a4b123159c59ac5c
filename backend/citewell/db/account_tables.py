"""Users, their groups, what they did, and the settings that admins keep."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from sqlalchemy import ARRAY, BigInteger, ForeignKey, Index, Text, false, true
from sqlalchemy import Identity as Serial
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from citewell.core.languages import Language
from citewell.db.base import RandomId, Table, Timestamp

Role = Literal["admin", "editor", "member"]
KeyScope = Literal["ask", "documents", "admin"]


class User(Table):
    __tablename__ = "users"

    id: Mapped[RandomId]
    username: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str | None]
    """Someone who came by single sign-on has none."""
    role: Mapped[Role] = mapped_column(Text)
    session_epoch: Mapped[int] = mapped_column(default=0)
    """Sessions begun under an earlier number have ended."""
    created_at: Mapped[Timestamp]
    is_active: Mapped[bool] = mapped_column(server_default=true())
    nickname: Mapped[str | None]
    language: Mapped[Language | None] = mapped_column(Text)
    last_sign_in_at: Mapped[datetime | None]


class Avatar(Table):
    __tablename__ = "avatars"

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), primary_key=True)
    image: Mapped[bytes]


class Editorship(Table):
    __tablename__ = "editorships"

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), primary_key=True)
    collection_id: Mapped[UUID] = mapped_column(
        ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True, index=True
    )


class Identity(Table):
    """Who a user is to a single sign-on provider."""

    __tablename__ = "identities"

    issuer: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    made_admin: Mapped[bool] = mapped_column(server_default=false())
    """The provider gave the role, and may take it away."""


class ApiKey(Table):
    __tablename__ = "api_keys"

    id: Mapped[RandomId]
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    prefix: Mapped[str]
    sha256: Mapped[str] = mapped_column(unique=True)
    scopes: Mapped[list[KeyScope]] = mapped_column(ARRAY(Text))
    created_at: Mapped[Timestamp]
    expires_at: Mapped[datetime | None]
    last_used_at: Mapped[datetime | None]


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
    from_provider: Mapped[bool] = mapped_column(server_default=false())
    """Single sign-on gave it, and may take it away."""


class AuditRecord(Table):
    """It has no foreign keys, and repeats names, because it outlasts what it tells of."""

    __tablename__ = "audit"
    __table_args__ = (Index(None, "target_id", "id"), Index(None, "created_at"))

    id: Mapped[int] = mapped_column(BigInteger, Serial(), primary_key=True)
    created_at: Mapped[Timestamp]
    actor_id: Mapped[UUID | None]
    actor: Mapped[str]
    address: Mapped[str | None]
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
