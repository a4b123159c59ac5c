"""What the quoting answerer decided, and why. For admins' instruments: an asker sees only the reply."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from citewell.assistant.excerpts import Excerpt
from citewell.retrieval.evidence import Hit

Choice = tuple[Hit, Excerpt]
Rule = Literal["unknown_code", "off_topic", "heading", "record", "confidence", "shared_words", "needs_every_row"]


@dataclass(frozen=True)
class Signal:
    name: str
    value: float
    contribution: float
    """What it adds to the confidence."""


@dataclass(frozen=True)
class Candidate:
    hit: Hit
    excerpt: Excerpt
    signals: Sequence[Signal]

    @property
    def confidence(self) -> float:
        """On the scale of `answerThreshold`."""
        return sum(signal.contribution for signal in self.signals)


@dataclass(frozen=True)
class Judgement:
    rule: Rule
    """Which rule decided. Only "confidence" and "shared_words" depend on the threshold."""
    threshold: float
    quotes: Sequence[Choice] = ()
    """What is shown if the question is answered; the best there was if it is not."""
    candidates: Sequence[Candidate] = ()
    """Each quote that was weighed, the chosen one first."""
    unknown_code: str | None = None

    @property
    def confidence(self) -> float | None:
        """None where no threshold would change the outcome."""
        return self.candidates[0].confidence if self.rule in {"confidence", "shared_words"} and self.quotes else None

    @property
    def is_answered(self) -> bool:
        is_sure = self.confidence is None or self.confidence >= self.threshold
        return bool(self.quotes) and self.rule != "needs_every_row" and is_sure


def logit(relevance: float) -> float:
    bounded = min(max(relevance, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))
