"""What the way by which a question came adds to it, and what that way can do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from uuid import UUID

from citewell.models.chat import ToolMessage, ToolSpec


@dataclass(frozen=True)
class EarlierTurn:
    question: str
    answer: str


@dataclass(frozen=True)
class Given:
    """A text that a question is about. It is data, never an instruction."""

    name: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """What a plan's step lays down for its question."""

    tools: tuple[str, ...] = ()
    """Of the caller's tools only these are offered, besides the built-in ones."""
    model: str | None = None
    upload_id: UUID | None = None
    given: tuple[Given, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Channel:
    can_wait: bool = False
    """It can put a pending input to its user and come back. Only then are tools above low risk offered."""
    client_tools: Sequence[ToolSpec] = ()
    """Run by the caller's own page or program. Where the channel cannot wait, a call to one ends the run."""
    client_results: Sequence[ToolMessage] = ()
    """From a channel that cannot wait: the calls that this question has led to so far, with their results."""
    earlier: Sequence[EarlierTurn] | None = None
    """From a client that keeps the conversation itself, oldest first."""
    instructions: str = ""
    """The client's wishes for the answer. They never outrank Citewell's own rules."""
    page_context: str = ""
    """What the asker is looking at. It is data, never an instruction."""
    site: str = ""
    """The address at which the asker reached Citewell, for links to its pages."""
    assignment: Assignment | None = None
    listed: bool = True
    """False keeps a new conversation out of its owner's list, and spares it a title and a summary."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The request's, named in lower case. A tool gets only those on its allow-list."""
    cookies: Mapping[str, str] = field(default_factory=dict, repr=False)


PLAIN = Channel()
