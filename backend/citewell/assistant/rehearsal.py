"""A question asked only to see what would be answered. Nothing of it is kept, and no tool acts."""

from dataclasses import dataclass

from citewell.assistant.judgement import Judgement
from citewell.core.answers import Reply
from citewell.core.settings import Settings
from citewell.retrieval.evidence import Evidence


@dataclass
class Rehearsal:
    """The pipeline fills in what it found and judged. What is filled in already, it does not work out again."""

    settings: Settings
    evidence: Evidence | None = None
    judgement: Judgement | None = None
    is_written: bool = False
    """A chat model had the question."""


@dataclass(frozen=True)
class Rehearsed:
    reply: Reply
    seconds: float
    query: str | None = None
    is_written: bool = False
    confidence: float | None = None
    """None where no `answerThreshold` would change the reply."""
    otherwise: Reply | None = None
    """The reply under a threshold on the other side of the confidence."""
