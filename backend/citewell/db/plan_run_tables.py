"""Plans' runs and their steps. How each stands, and what came of it, is in its row of `runs`."""

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import Table, Timestamp


class PlanRun(Table):
    __tablename__ = "plan_runs"
    __table_args__ = (Index(None, "holder", "ended_at"),)

    id: Mapped[UUID] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    plan_id: Mapped[UUID] = mapped_column(index=True)
    version: Mapped[int]
    parameters: Mapped[dict[str, Any]] = mapped_column(JSON)
    upload_key: Mapped[str | None]
    caller: Mapped[dict[str, Any]]
    asker: Mapped[str | None]
    holder: Mapped[str]
    """Whom it counts against: a user, or a guest's network."""
    sealed: Mapped[str | None]
    """The request's headers and cookies, until the run ends."""
    told_in: Mapped[UUID | None] = mapped_column(ForeignKey("conversations.id", ondelete="SET NULL"), index=True)
    """The conversation that gets its result as a turn."""
    called_by: Mapped[UUID | None] = mapped_column(index=True)
    """The run that began it as a tool."""
    depth: Mapped[int]
    budget_seconds: Mapped[float]
    created_at: Mapped[Timestamp]
    ended_at: Mapped[datetime | None]
    deleted_at: Mapped[datetime | None]


class PlanRunStep(Table):
    """A step that has begun."""

    __tablename__ = "plan_run_steps"

    plan_run_id: Mapped[UUID] = mapped_column(ForeignKey("plan_runs.id", ondelete="CASCADE"), primary_key=True)
    step_id: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[UUID] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    """Of its latest attempt."""
    attempts: Mapped[int]
    interruptions: Mapped[int]
    input: Mapped[Any] = mapped_column(JSON, nullable=True)
    seconds_before: Mapped[float]
    """How long the plan had worked when this began."""
    is_void: Mapped[bool] = mapped_column(default=False)
    """A retry has set its latest attempt aside."""
