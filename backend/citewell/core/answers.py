"""An answer and its evidence, as every channel receives them."""

from typing import Literal
from uuid import UUID

from citewell.core.shapes import Shape

Outcome = Literal["answered", "not_found", "needs_input", "stopped", "failed"]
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
    document_id: UUID
    version: int
    chunk_id: int
    heading: list[str]
    page: int | None
    location: Place
    quote: str
    """A stretch of the passage, letter for letter."""
    score: float
    source: SourceState = "current"
    """How the document stands now. One that the reader may no longer see is gone."""


class Reply(Shape, frozen=True):
    """What an answerer decides."""

    outcome: Outcome
    answer: str
    """Markdown with `[n]` markers."""
    citations: list[Citation]
    nearest: list[Citation]
    """With `not_found`: the closest passages, which are not an answer."""


class Answer(Reply, frozen=True):
    conversation_id: UUID
    run_id: UUID
