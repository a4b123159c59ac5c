"""What the stages of one search found, kept for whoever asks to see it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from citewell.retrieval.evidence import Hit


@dataclass
class Trace:
    """The retriever fills it in. Everything is best first."""

    keywords: Mapping[int, float] = field(default_factory=dict)
    vectors: Sequence[int] = ()
    fused: Sequence[Hit] = ()
    """The candidates before the reranker has a say."""
    final: Sequence[Hit] = ()
    """All of them afterwards, also those that are cut from the evidence."""
