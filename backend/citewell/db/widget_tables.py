"""Widgets that other sites embed, and what each may reach."""

from uuid import UUID

from sqlalchemy import ARRAY, Text, Uuid
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import RandomId, Table, Timestamp


class Widget(Table):
    """An id whose collection, data source or group has been deleted matches nothing."""

    __tablename__ = "widgets"

    id: Mapped[RandomId]
    name: Mapped[str]
    origins: Mapped[list[str]] = mapped_column(ARRAY(Text))
    collection_ids: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid))
    data_source_ids: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid))
    tools: Mapped[list[str]] = mapped_column(ARRAY(Text))
    group_ids: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid))
    """Those that the host may say its users are in."""
    allows_anonymous: Mapped[bool]
    sealed_secret: Mapped[str]
    created_at: Mapped[Timestamp]
