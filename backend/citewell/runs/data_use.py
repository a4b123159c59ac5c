"""What a run took from data sources, and through plans."""

from collections.abc import Awaitable, Callable, Collection
from typing import Any
from uuid import UUID

import msgspec
from msgspec import field

from citewell.core.answers import Reply
from citewell.runs.callers import Caller

Readable = Callable[[Caller, Collection[str]], Awaitable[set[str]]]
"""Of these sources, tables and columns, those that the caller may read now."""


class LastQuery(msgspec.Struct, frozen=True):
    """What a follow-up refines."""

    source_id: UUID
    thread: list[str]
    """The question and its follow-ups so far."""
    sql: str


class DataUse(msgspec.Struct, omit_defaults=True):
    read: set[str] = field(default_factory=set)
    """Sources, tables and columns."""
    recalled: set[str] = field(default_factory=set)
    """Those behind the earlier turns that a model was shown."""
    last: LastQuery | None = None
    relayed: set[UUID] = field(default_factory=set)
    """The documents behind what plans reported, which an answer can repeat without citing them."""

    @classmethod
    def stored(cls, data: dict[str, Any]) -> "DataUse":
        return msgspec.convert(data, cls)

    @property
    def touched(self) -> set[str]:
        return self.read | self.recalled

    def behind(self, reply: Reply) -> frozenset[str]:
        """What the reply can hold."""
        return frozenset(self.read if reply.is_grounded else self.touched)
