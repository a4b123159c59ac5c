"""Reciprocal rank fusion."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass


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
