"""What went wrong, what the dashboard counts, and the site's logo."""

from typing import Literal
from uuid import UUID

from sqlalchemy import BigInteger, Identity, Index, Text
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import Table, Timestamp

Level = Literal["warning", "error"]


class SystemRecord(Table):
    __tablename__ = "system_log"

    id: Mapped[int] = mapped_column(BigInteger, Identity(), primary_key=True)
    created_at: Mapped[Timestamp]
    level: Mapped[Level] = mapped_column(Text)
    source: Mapped[str]
    message: Mapped[str]
    trace: Mapped[str | None]
    count: Mapped[int]


class RunFigures(Table):
    """It holds nothing of who asked or what, so it can outlast the conversation."""

    __tablename__ = "run_figures"
    __table_args__ = (Index(None, "created_at"),)

    run_id: Mapped[UUID] = mapped_column(primary_key=True)
    created_at: Mapped[Timestamp]
    outcome: Mapped[str]
    duration_ms: Mapped[int | None]
    """None unless it ran to its end."""
    input_tokens: Mapped[int] = mapped_column(BigInteger, server_default="0")
    output_tokens: Mapped[int] = mapped_column(BigInteger, server_default="0")


class Logo(Table):
    __tablename__ = "logos"

    place: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str]
    data: Mapped[bytes]
