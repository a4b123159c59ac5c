"""Models that take the place of the chosen ones for one task, while everybody else keeps the chosen ones."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from citewell.db.model_tables import Role
from citewell.models.protocols import Embedder

if TYPE_CHECKING:
    from citewell.models.choices import Choice


@dataclass(frozen=True)
class StandIns:
    choices: Mapping[Role, "Choice | None"] = field(default_factory=dict)
    """None is the role's default."""
    space: tuple[int, Embedder] | None = None
    """An index generation to search in place of the active one, and its embedder."""


_CURRENT: ContextVar[StandIns | None] = ContextVar("stand_ins", default=None)


@contextmanager
def standing_in(stand_ins: StandIns) -> Iterator[None]:
    token = _CURRENT.set(stand_ins)
    try:
        yield
    finally:
        _CURRENT.reset(token)


def current_stand_ins() -> StandIns | None:
    """Set throughout a rehearsal, even one with no other model. It must neither read a cache nor fill one."""
    return _CURRENT.get()
