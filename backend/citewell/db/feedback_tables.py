"""Ratings, the questions that went without a good answer, and what admins wrote in reply.

What an asker typed goes when its conversation does, and what a document said goes when the document does.
"""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import ARRAY, BigInteger, ForeignKey, Identity, Text
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import RandomId, Table, Timestamp

Thumb = Literal["up", "down"]


class Rating(Table):
    """With a copy of the turn, because people often have an answer made again right after a thumbs-down."""

    __tablename__ = "ratings"

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    run_id: Mapped[UUID] = mapped_column(unique=True)
    conversation_id: Mapped[UUID] = mapped_column(ForeignKey("conversations.id", ondelete="CASCADE"), index=True)
    user_id: Mapped[UUID | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    actor: Mapped[str]
    thumb: Mapped[Thumb] = mapped_column(Text)
    comment: Mapped[str]
    question: Mapped[str]
    outcome: Mapped[str]
    answer: Mapped[str]
    sources: Mapped[str]
    created_at: Mapped[Timestamp]


class Gap(Table):
    """A topic. It is closed while each of its questions has an answer."""

    __tablename__ = "gaps"

    id: Mapped[RandomId]
    is_dismissed: Mapped[bool] = mapped_column(default=False)
    document_id: Mapped[UUID | None] = mapped_column(ForeignKey("documents.id", ondelete="SET NULL"), index=True)
    """The answer that an admin wrote for it."""


class GapQuestion(Table):
    __tablename__ = "gap_questions"

    run_id: Mapped[UUID] = mapped_column(primary_key=True)
    conversation_id: Mapped[UUID] = mapped_column(ForeignKey("conversations.id", ondelete="CASCADE"), index=True)
    gap_id: Mapped[UUID | None] = mapped_column(ForeignKey("gaps.id"), index=True)
    """None until it has been grouped."""
    text: Mapped[str]
    """As it was searched for, so that a follow-up stands alone."""
    wording: Mapped[str] = mapped_column(index=True)
    """A hash that ignores case, punctuation and endings."""
    asker: Mapped[dict[str, Any]]
    is_refused: Mapped[bool]
    is_disliked: Mapped[bool]
    rejected_quotes: Mapped[list[str]] = mapped_column(ARRAY(Text))
    rejected_at: Mapped[datetime | None]
    """When an answer was given that someone found wanting."""
    embedder: Mapped[str | None]
    embedding: Mapped[list[float] | None] = mapped_column(HALFVEC(), deferred=True)
    checked_at: Mapped[datetime | None]
    created_at: Mapped[datetime] = mapped_column(index=True)


class GapAnswer(Table):
    __tablename__ = "gap_answers"

    run_id: Mapped[UUID] = mapped_column(ForeignKey("gap_questions.run_id", ondelete="CASCADE"), primary_key=True)
    document_id: Mapped[UUID] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), index=True)
    reply: Mapped[dict[str, Any]]
    created_at: Mapped[Timestamp]


class WrittenAnswer(Table):
    """What the admin typed, for editing. The document is what answers."""

    __tablename__ = "written_answers"

    document_id: Mapped[UUID] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), primary_key=True)
    sha256: Mapped[str]
    """Of the file made from this. Once another is uploaded in its place, it is a document like any other."""
    questions: Mapped[list[str]] = mapped_column(ARRAY(Text))
    answer: Mapped[str]
