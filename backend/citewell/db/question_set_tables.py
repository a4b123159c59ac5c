"""Saved questions with what they expect, and the runs that asked them."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from sqlalchemy import ARRAY, BigInteger, ForeignKey, Identity, Text
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import RandomId, Table, Timestamp

SetRunStatus = Literal["queued", "running", "completed", "failed", "cancelled"]


class SetRow(Table):
    __tablename__ = "question_sets"

    id: Mapped[RandomId]
    name: Mapped[str] = mapped_column(unique=True)
    description: Mapped[str]
    created_at: Mapped[Timestamp]


class QuestionRow(Table):
    __tablename__ = "set_questions"

    id: Mapped[RandomId]
    set_id: Mapped[UUID] = mapped_column(ForeignKey("question_sets.id", ondelete="CASCADE"), index=True)
    position: Mapped[int] = mapped_column(BigInteger, Identity())
    form: Mapped[dict[str, Any]]


class SetRunRow(Table):
    __tablename__ = "set_runs"

    id: Mapped[RandomId]
    set_id: Mapped[UUID] = mapped_column(ForeignKey("question_sets.id", ondelete="CASCADE"), index=True)
    status: Mapped[SetRunStatus] = mapped_column(Text)
    account_id: Mapped[UUID | None]
    """Who asks; None is a guest. No foreign key, which would turn a deleted user into one."""
    username: Mapped[str | None]
    collections: Mapped[list[str] | None] = mapped_column(ARRAY(Text))
    settings: Mapped[dict[str, Any]]
    """As they stood at the start, so that a change meanwhile does not split the run."""
    proposal: Mapped[dict[str, Any] | None] = mapped_column(JSONB(none_as_null=True))
    """Its keys are sealed, and go when the run ends."""
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int]
    summary: Mapped[dict[str, Any] | None]
    error: Mapped[str | None]
    created_at: Mapped[Timestamp]
    ended_at: Mapped[datetime | None]


class ResultRow(Table):
    """Made when its run is, so that a change to the set leaves the run alone."""

    __tablename__ = "set_results"

    run_id: Mapped[UUID] = mapped_column(ForeignKey("set_runs.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    question: Mapped[dict[str, Any]]
    result: Mapped[dict[str, Any] | None]
