"""Files that were handed in for one run of a plan. They are kept apart from the documents, and only as text."""

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ARRAY, BigInteger, ForeignKey, Identity, Text
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import RandomId, Table


class PlanUpload(Table):
    __tablename__ = "plan_uploads"

    id: Mapped[RandomId]
    uploader: Mapped[str | None]
    """An account's id or a guest's key. None for a guest without one."""
    counted_for: Mapped[str] = mapped_column(index=True)
    """An account's id or a guest's address."""
    run_id: Mapped[UUID | None] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    expires_at: Mapped[datetime | None] = mapped_column(index=True)
    """None once a run has it."""


class UploadedPassage(Table):
    __tablename__ = "plan_upload_passages"

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    """Rises through each file."""
    upload_id: Mapped[UUID] = mapped_column(ForeignKey("plan_uploads.id", ondelete="CASCADE"), index=True)
    file: Mapped[str]
    heading: Mapped[list[str]] = mapped_column(ARRAY(Text))
    page: Mapped[int | None]
    place: Mapped[dict[str, Any]]
    text: Mapped[str]
    terms: Mapped[str]
    """One a line, repeats included."""
