"""What comes of reading a question against one schema. All text here is plain text."""

from collections.abc import Callable
from dataclasses import dataclass

from citewell.core.results import Choice, ResultTable


@dataclass(frozen=True)
class Understood:
    sql: str
    words: str
    """How the question was read."""
    sentence: Callable[[ResultTable], str]
    thread: list[str]
    """The question and the follow-ups that refined it, for the next follow-up to build on."""
    is_verified: bool = False
    is_bare: bool = False
    """It only names a table or column, as a question about documents might."""

    @property
    def is_follow_up(self) -> bool:
        return len(self.thread) > 1


@dataclass(frozen=True)
class Unclear:
    problem: str
    choices: list[Choice]
    share: float
    """How much of the question the schema explains, from 0 to 1."""


@dataclass(frozen=True)
class Unrelated:
    pass


Reading = Understood | Unclear | Unrelated
