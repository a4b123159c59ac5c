"""The models that an admin has chosen."""

from typing import Literal

from sqlalchemy import Text
from sqlalchemy.orm import Mapped, mapped_column

from citewell.db.base import Table

ChatRole = Literal["chat", "fallback", "vision"]
Role = Literal[ChatRole, "embedding", "rerank"]


class ChoiceColumns:
    """Which model, and how to reach it."""

    provider: Mapped[str] = mapped_column(Text, server_default="local")
    model: Mapped[str]
    base_url: Mapped[str | None]
    sealed_key: Mapped[str | None]


class ModelChoice(ChoiceColumns, Table):
    """A role without a row uses its default."""

    __tablename__ = "model_choices"

    role: Mapped[Role] = mapped_column(Text, primary_key=True)
    context_tokens: Mapped[int]
    calls_tools: Mapped[bool]
