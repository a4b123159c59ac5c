"""The sources that collections follow."""

from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import Table, Timestamp


class SyncSource(Table):
    __tablename__ = "sync_sources"

    collection_id: Mapped[UUID] = mapped_column(ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True)
    location: Mapped[str]
    origin: Mapped[str]
    """What the documents that came from this location are marked with."""
    access_key_id: Mapped[str | None]
    sealed_secret: Mapped[str | None]
    interval_minutes: Mapped[int]
    due_at: Mapped[Timestamp]
    """Moves on only when a sync ends, so one that was cut short is taken up again."""
    last_result: Mapped[dict[str, Any] | None]
