"""An answer and its evidence, as every channel receives them."""

from typing import Literal
from uuid import UUID

from msgspec import field

from citewell.core.results import Choice, ResultTable
from citewell.core.shapes import Shape
from citewell.core.waiting import PendingInput

Outcome = Literal["answered", "not_found", "needs_input", "stopped", "failed"]
Verdict = Literal["supported", "unsupported", "general"]
SourceState = Literal["current", "changed", "gone"]


class Place(Shape, frozen=True):
    """Where a passage stands in its file, besides the page."""

    slide: int | None = None
    sheet: str | None = None
    first_row: int | None = None
    """As the spreadsheet numbers its rows."""
    last_row: int | None = None
    part: str | None = None
    """The file inside a ZIP or an e-mail."""


class Citation(Shape, frozen=True):
    number: int
    document: str
    document_id: UUID | None
    """None, like the version and the chunk, for a tool's result or an image."""
    version: int | None
    chunk_id: int | None
    heading: list[str]
    page: int | None
    location: Place
    quote: str
    """A stretch of the passage, letter for letter."""
    score: float
    source: SourceState = "current"
    """How the document stands now."""


class SentenceCheck(Shape, frozen=True):
    text: str
    """A factual sentence, as it stands in the final answer, less its markers and flag."""
    verdict: Verdict
    sources: list[int]
    """The numbers of the citations that support it."""
    reason: str | None = None


class ContextUse(Shape, frozen=True):
    used_tokens: int
    limit_tokens: int


class Reply(Shape, frozen=True):
    """What an answerer decides."""

    outcome: Outcome
    answer: str
    """Markdown with `[n]` markers."""
    citations: list[Citation]
    nearest: list[Citation]
    """With `not_found`: the closest passages, which are not an answer."""
    checks: list[SentenceCheck] = field(default_factory=list)
    """Of a written answer; a quoted one needs none."""
    notice: str | None = None
    """Why the answer was made in another way than usual."""
    table: ResultTable | None = None
    choices: list[Choice] = field(default_factory=list)
    """With `needs_input`."""
    pending: list[PendingInput] = field(default_factory=list)
    """With `needs_input`: what the run waits for."""

    @property
    def is_grounded(self) -> bool:
        """It rests wholly on its own citations, and so holds nothing that was only read or recalled."""
        return bool(self.citations) and all(check.verdict == "supported" for check in self.checks)


class Answer(Reply, frozen=True, kw_only=True):
    conversation_id: UUID
    run_id: UUID
