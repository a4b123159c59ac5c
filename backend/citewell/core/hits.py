"""A found passage, as every channel receives it."""

from uuid import UUID

from citewell.core.answers import Place
from citewell.core.shapes import Shape


class SearchHit(Shape, frozen=True):
    document: str
    document_id: UUID
    chunk_id: int
    heading: list[str]
    page: int | None
    location: Place
    text: str
    score: float
