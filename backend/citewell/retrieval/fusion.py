"""Reciprocal rank fusion."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

_SECONDED_AMONG = 20
_SECOND_WEIGHT = 0.1


@dataclass(frozen=True)
class Ranking:
    chunk_ids: Sequence[int]
    """Best first."""
    weight: float = 1.0


def fuse_by_rank(rankings: Sequence[Ranking], *, k: int) -> dict[int, float]:
    """Scores by chunk, best first, where 1 means first in every ranking. A tie goes to the earlier ranking."""
    best_possible = sum(ranking.weight for ranking in rankings) / (k + 1)
    scores: defaultdict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, chunk_id in enumerate(ranking.chunk_ids, 1):
            scores[chunk_id] += ranking.weight / (k + rank)
    return {chunk_id: score / best_possible for chunk_id, score in sorted(scores.items(), key=lambda item: -item[1])}


def seconded(scores: Mapping[int, float], documents: Mapping[int, Hashable]) -> dict[int, float]:
    """A document's best chunk gains a little from its next, since a match may be spread over both."""
    # `scores` come best first.
    chunks: defaultdict[Hashable, list[int]] = defaultdict(list)
    for chunk_id in islice(scores, _SECONDED_AMONG):
        if chunk_id in documents:
            chunks[documents[chunk_id]].append(chunk_id)
    pairs = (each[:2] for each in chunks.values() if len(each) > 1)
    lifted = {**scores, **{best: scores[best] + _SECOND_WEIGHT * scores[second] for best, second in pairs}}
    most = max([1.0, *lifted.values()])
    return {chunk_id: score / most for chunk_id, score in lifted.items()}
