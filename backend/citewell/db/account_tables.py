"""Users, and the settings that admins keep."""

from typing import Any, Literal

from sqlalchemy import Text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import RandomId, Table, Timestamp

Role = Literal["admin"]


class User(Table):
    __tablename__ = "users"

    id: Mapped[RandomId]
    username: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]
    role: Mapped[Role] = mapped_column(Text)
    session_epoch: Mapped[int] = mapped_column(default=0)
    """Sessions begun under an earlier number have ended."""
    created_at: Mapped[Timestamp]


class Setting(Table):
    __tablename__ = "settings"

    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any] = mapped_column(JSONB)
