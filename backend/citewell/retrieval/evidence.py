"""What the stages of retrieval hand to one another."""

from dataclasses import dataclass, field
from uuid import UUID

from citewell.core.answers import Place
from citewell.core.hits import SearchHit

NO_DOCUMENT = UUID(int=0)


@dataclass(frozen=True)
class Turn:
    """An earlier question of the conversation."""

    asked: str
    query: str
    """Its `Query.text`."""


@dataclass(frozen=True)
class Rewritten:
    """What came of asking a chat model to make the question stand alone."""

    text: str | None
    """None leaves it to the rules."""
    detail: str


@dataclass(frozen=True)
class Query:
    asked: str
    """The person's own words."""
    text: str
    """The question made to stand alone: `asked`, plus any subject borrowed from the conversation."""
    synonyms: tuple[str, ...] = ()
    """The documents' words for phrases in the question, from the admin's map."""

    @property
    def expanded(self) -> str:
        """What a model should read: `text`, and its synonyms."""
        return f"{self.text} ({', '.join(self.synonyms)})" if self.synonyms else self.text


@dataclass(frozen=True)
class Hit:
    chunk_id: int
    document_id: UUID
    document: str
    version: int
    heading: tuple[str, ...]
    page: int | None
    text: str
    score: float
    """From 0 to 1, falling down the list. It comes from ranks, so it does not say that a passage is relevant."""
    relevance: float | None = None
    """The reranker's judgement; None when it failed or does not know the language."""
    similarity: float | None = None
    """Cosine between the query's vector and the passage's."""
    coverage: float = 0.0
    """The share of the query's terms that the passage holds, weighted by their rarity."""
    location: Place = field(default_factory=Place)

    @property
    def is_enclosed(self) -> bool:
        """It came with the question, and is no passage of the knowledge base."""
        return self.document_id == NO_DOCUMENT

    def shown(self) -> SearchHit:
        heading = list(self.heading)
        return SearchHit(
            self.document, self.document_id, self.chunk_id, heading, self.page, self.location, self.text, self.score
        )


@dataclass(frozen=True)
class Evidence:
    query: Query
    hits: list[Hit]
    """Best first, not yet gated."""
    reranker: str | None
    """Who judged `relevance`."""
