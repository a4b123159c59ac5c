"""BM25, exactly, over the visible postings of a query's terms."""

import asyncio
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from citewell.db.connection import Database
from citewell.db.index_tables import ALL_CHUNKS, ALL_TERMS
from citewell.knowledge.access import AccessScope
from citewell.knowledge.index import term_counts
from citewell.knowledge.postings import Postings, read_postings
from citewell.knowledge.stems import search_terms
from citewell.knowledge.terms import content_terms, index_terms
from citewell.retrieval.evidence import Query
from citewell.retrieval.literals import Literals

K1, B = 1.2, 0.75
MAX_TERMS = 64
"""Of a longer query, the rarest."""

Ids = NDArray[np.int64]
Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Statistics:
    chunks: int
    mean_length: float
    frequencies: dict[str, int]
    """How many chunks hold each of the query's terms."""

    def rarity(self, term: str) -> float:
        holding = self.frequencies.get(term, 0)
        return math.log(1 + (self.chunks - holding + 0.5) / (holding + 0.5))


@dataclass(frozen=True)
class KeywordMatches:
    scores: dict[int, float]
    """By chunk, best first."""
    literal_ids: list[int]
    """The best of the chunks that may hold one of the question's literals."""
    rarities: dict[str, float]
    """Of every term of the query."""


def query_terms(text: str) -> list[str]:
    """A question of nothing but stop words, such as "to be or not", is searched for as it stands."""
    return list(dict.fromkeys(content_terms(text) or index_terms(text)))


async def search_keywords(database: Database, query: Query, scope: AccessScope, *, limit: int) -> KeywordMatches:
    terms, spellings = search_terms(query.expanded), Literals.of(query.text).spellings()
    async with database.session() as session:
        scored, counts = terms, Counter[str]()
        if len(terms) > MAX_TERMS:
            counts = await term_counts(session, terms, scope)
            scored = sorted(filter(counts.get, terms), key=counts.__getitem__)[:MAX_TERMS]
        held = await read_postings(session, [ALL_CHUNKS, ALL_TERMS, *scored, *chain(*spellings)], scope)
    chunks, frequencies = held[ALL_CHUNKS].count, dict(counts) | {term: held[term].count for term in scored}
    statistics = Statistics(chunks, held[ALL_TERMS].count / max(chunks, 1), frequencies)
    rarities = {term: statistics.rarity(term) for term in terms}
    if not (found := [(held[term], rarities[term]) for term in scored if held[term].count]):
        return KeywordMatches({}, [], rarities)

    def rank() -> KeywordMatches:
        chunk_ids, scores = _score(found, statistics.mean_length)
        best = _best(chunk_ids, scores, limit)
        if not spellings:
            return KeywordMatches(best, [], rarities)
        holders = (reduce(np.intersect1d, (held[term].chunk_ids for term in spelling)) for spelling in spellings)
        spelt = np.unique(np.concatenate(list(holders)))
        places = np.searchsorted(chunk_ids, spelt).clip(max=len(chunk_ids) - 1)
        spelt_scores = np.where(chunk_ids[places] == spelt, scores[places], 0.0)
        return KeywordMatches(best, list(_best(spelt, spelt_scores, limit)), rarities)

    return await asyncio.to_thread(rank)


def _score(terms: Sequence[tuple[Postings, float]], mean_length: float) -> tuple[Ids, Scores]:
    """Each term comes with its rarity. The ids come back in order."""
    parts = []
    for postings, rarity in terms:
        occurrences, damping = postings.occurrences, K1 * (1 - B) + K1 * B / mean_length * postings.chunk_lengths
        parts.append(rarity * (K1 + 1) * occurrences / (occurrences + damping))
    chunk_ids, places = np.unique(np.concatenate([postings.chunk_ids for postings, _ in terms]), return_inverse=True)
    return chunk_ids, np.asarray(np.bincount(places, np.concatenate(parts)), np.float64)


def _best(chunk_ids: Ids, scores: Scores, limit: int) -> dict[int, float]:
    if len(scores) > limit:
        contends = scores >= np.partition(scores, -limit)[-limit]
        chunk_ids, scores = chunk_ids[contends], scores[contends]
    order = np.lexsort((chunk_ids, -scores))[:limit]
    return dict(zip(chunk_ids[order].tolist(), scores[order].tolist(), strict=True))
