"""Conversations, their runs, and each run's milestones."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from sqlalchemy import ARRAY, JSON, ForeignKey, Index, Text, Uuid, text
from sqlalchemy.orm import Mapped, mapped_column

from citewell.core.waiting import CallOutcome, InputKind, InputState
from citewell.db.base import RandomId, Table, Timestamp

RunStatus = Literal["queued", "running", "waiting", "completed", "failed", "cancelled"]
"""Queued: it has all that it waited for, and no process has taken it up yet."""


class Conversation(Table):
    __tablename__ = "conversations"

    id: Mapped[RandomId]
    owner_id: Mapped[UUID | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    guest_key: Mapped[str | None] = mapped_column(index=True)
    """Lets a guest's browser list what it began."""
    title: Mapped[str]
    is_titled: Mapped[bool] = mapped_column(default=False, server_default="true")
    """By a person or a model. Until then the title is the first question."""
    title_documents: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid), server_default="{}")
    """Those that a model's title draws on."""
    is_listed: Mapped[bool] = mapped_column(default=True, server_default="true")
    created_at: Mapped[Timestamp]
    updated_at: Mapped[Timestamp]


class Run(Table):
    __tablename__ = "runs"
    __table_args__ = (
        Index(None, "conversation_id", "created_at"),
        Index(None, "heartbeat_at", postgresql_where=text("status = 'running'")),
    )

    id: Mapped[RandomId]
    conversation_id: Mapped[UUID] = mapped_column(ForeignKey("conversations.id", ondelete="CASCADE"))
    status: Mapped[RunStatus] = mapped_column(Text, default="running")
    question: Mapped[str]
    query: Mapped[str | None]
    """The question as it was searched for; None when nothing was."""
    asker: Mapped[dict[str, Any] | None]
    """Who asked, and where. None for a question that cannot be asked again as a gap."""
    result: Mapped[dict[str, Any] | None]
    replaces_id: Mapped[UUID | None] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    """The turn that this one asks again, until it has succeeded and taken that turn's place."""
    image_count: Mapped[int] = mapped_column(default=0, server_default="0")
    image_text: Mapped[str | None]
    documents: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid), server_default="{}")
    """Those that a model read from, directly or through earlier turns."""
    data: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
    """What it took from data sources."""
    resumed_after: Mapped[int] = mapped_column(default=0, server_default="0")
    """The number of the final event with which it last began to wait, once that wait is over."""
    is_plan: Mapped[bool] = mapped_column(default=False, server_default="false")
    """No process works on such a run. Its steps are runs of their own."""
    parent_id: Mapped[UUID | None] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    """The plan's run of which this is a step."""
    report: Mapped[dict[str, Any] | None]
    """Of a plan or a step: its time, its tokens and its value."""
    stop_requested: Mapped[bool] = mapped_column(default=False)
    heartbeat_at: Mapped[Timestamp]
    created_at: Mapped[Timestamp]


class RunImage(Table):
    __tablename__ = "run_images"

    run_id: Mapped[UUID] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    media_type: Mapped[str]
    data: Mapped[bytes]


class Summary(Table):
    __tablename__ = "summaries"

    conversation_id: Mapped[UUID] = mapped_column(ForeignKey("conversations.id", ondelete="CASCADE"), primary_key=True)
    last_run_id: Mapped[UUID] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    text: Mapped[str]
    documents: Mapped[list[UUID]] = mapped_column(ARRAY(Uuid))
    """Those that it draws on."""
    data: Mapped[list[str]] = mapped_column(ARRAY(Text), server_default="{}")
    """The data sources, tables and columns that it draws on."""


class RunEvent(Table):
    __tablename__ = "run_events"

    run_id: Mapped[UUID] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[dict[str, Any]]


class RunInput(Table):
    __tablename__ = "run_inputs"
    __table_args__ = (Index(None, "state", "expires_at"),)

    id: Mapped[RandomId]
    run_id: Mapped[UUID] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    asked_at: Mapped[int]
    """The number of the final event that named it."""
    position: Mapped[int]
    kind: Mapped[InputKind] = mapped_column(Text)
    name: Mapped[str]
    description: Mapped[str]
    call_id: Mapped[str]
    arguments: Mapped[str]
    fields: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    """Not JSONB, which would lose the order of a form's fields."""
    asker: Mapped[str | None]
    state: Mapped[InputState] = mapped_column(Text)
    value: Mapped[str | None]
    """The answer's, as JSON."""
    outcome: Mapped[CallOutcome | None] = mapped_column(Text)
    decided_by: Mapped[str | None]
    decided_at: Mapped[datetime | None]
    expires_at: Mapped[datetime]
    created_at: Mapped[Timestamp]


class Checkpoint(Table):
    """What a run will go on from. It exists only while the run waits."""

    __tablename__ = "checkpoints"

    run_id: Mapped[UUID] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    data: Mapped[str]
