"""What the rest of Citewell asks of a model, wherever it runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class TokenBudget:
    """How a chunker measures text for an embedder."""

    tokenizer_file: Path
    max_tokens: int
    """What is left for heading path and text, after special tokens and any prefix."""


@dataclass(frozen=True)
class Span:
    """The reader's best answer in one passage, as character offsets."""

    start: int
    end: int
    score: float
    """The span's logits less those of "no answer"."""
    rivals: tuple[int, ...] = ()
    """Where other answers begin that it finds nearly as likely, the likeliest first."""


class Embedder(Protocol):
    name: str
    dimensions: int
    budget: TokenBudget

    def understands(self, text: str) -> bool: ...

    async def embed_query(self, text: str) -> Vectors:
        """One unit vector."""

    async def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a row. This is background work, and gives way to questions."""


class Reranker(Protocol):
    name: str

    def understands(self, text: str) -> bool:
        """False for a language that the model does not know, where its scores mean nothing."""

    async def score(self, query: str, passages: Sequence[str]) -> list[float]:
        """Relevance from 0 to 1, in the order given."""


class Reader(Protocol):
    name: str

    def understands(self, text: str) -> bool: ...

    async def read(self, question: str, passages: Sequence[str], *, titles: Sequence[str]) -> list[Span]:
        """One span a passage, in the order given. A passage is read under its title, which holds no answer."""


@dataclass(frozen=True)
class Entailment:
    """Probabilities. What is left of 1 is that the premise does not say."""

    entailed: float
    contradicted: float


class Entailer(Protocol):
    async def judge(self, premise: str, claim: str) -> Entailment:
        """For English only."""
