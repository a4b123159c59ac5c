"""BM25, scored in SQL over the chunks that hold a query's rarer terms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from sqlalchemy import (
    ColumnElement,
    Float,
    Grouping,
    ScalarSelect,
    Text,
    cast,
    column,
    func,
    literal,
    literal_column,
    select,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSQUERY
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.db.connection import Database
from citewell.db.index_tables import ALL_CHUNKS, ALL_TERMS, Chunk
from citewell.knowledge.access import AccessScope
from citewell.knowledge.index import quoted_term, term_counts
from citewell.knowledge.terms import content_terms, index_terms
from citewell.retrieval.evidence import Query
from citewell.retrieval.literals import Literals
from citewell.retrieval.scans import begin_scan

K1, B = 1.2, 0.75
POSTINGS_BUDGET = 2_000
"""About how many visible chunks are scored for holding one rare term, and as many again for holding a pair."""
MAX_TERMS = 64
"""Of a longer query, the rarest."""
_PAIRED_TERMS = 10
_COUNTED = 200
"""A term that more visible chunks hold is no secret, so its frequency may be estimated from the whole corpus."""

Clause = Sequence[str]
"""Terms that a chunk must all hold."""


@dataclass(frozen=True)
class Statistics:
    chunks: int
    mean_length: float
    frequencies: dict[str, int]
    """How many chunks hold each of the query's terms. Rarest first, without those that none holds."""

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
    terms = query_terms(query.expanded)
    async with database.session() as session:
        statistics = await _statistics(session, terms, scope)
        rarities = {term: statistics.rarity(term) for term in terms}
        if not statistics.frequencies:
            return KeywordMatches({}, [], rarities)

        clauses = choose_clauses(statistics, budget=POSTINGS_BUDGET)
        scores = await _score(session, clauses, statistics, scope, limit)
        to_beat = min(scores.values()) if len(scores) == limit else 0.0
        overlooked = [
            (term,) for term in statistics.frequencies if (term,) not in clauses and rarities[term] * (K1 + 1) > to_beat
        ]
        if overlooked:
            scores |= await _score(session, overlooked, statistics, scope, limit)
            scores = dict(sorted(scores.items(), key=lambda item: (-item[1], item[0]))[:limit])

        spellings = Literals.of(query.text).spellings()
        literal_ids = list(await _score(session, spellings, statistics, scope, limit)) if spellings else []
    return KeywordMatches(scores, literal_ids, rarities)


def choose_clauses(statistics: Statistics, *, budget: float) -> list[Clause]:
    """The rarest terms alone, then pairs of the next rarest: the chunks that can score best, at a bounded cost."""
    frequencies = statistics.frequencies
    alone = _within(budget, {(term,): count for term, count in frequencies.items()})
    others = list(frequencies)[len(alone) :][:_PAIRED_TERMS]
    pairs = combinations(others, 2)
    return alone + _within(budget, {(a, b): frequencies[a] * frequencies[b] / statistics.chunks for a, b in pairs})


def _within(budget: float, postings: dict[tuple[str, ...], float]) -> list[Clause]:
    """Cheapest first, and never none."""
    chosen: list[Clause] = []
    for clause in sorted(postings, key=postings.__getitem__):
        budget -= postings[clause]
        if budget < 0 and chosen:
            break
        chosen.append(clause)
    return chosen


async def _statistics(session: AsyncSession, terms: list[str], scope: AccessScope) -> Statistics:
    """Of the visible chunks: otherwise a score would tell whether a hidden document holds a word."""
    visible = await begin_scan(session, scope)
    counts = await term_counts(session, [*terms, ALL_CHUNKS, ALL_TERMS])
    chunks, mean_length = counts[ALL_CHUNKS], counts[ALL_TERMS] / max(counts[ALL_CHUNKS], 1)
    frequencies = _rarest({term: counts[term] for term in terms})
    if visible < chunks and frequencies:
        seen = (await session.execute(select(*(_count_visible(term, scope) for term in frequencies)))).one()
        frequencies = {
            term: count if count < _COUNTED else max(count, counts[term] * visible // chunks)
            for term, count in zip(frequencies, seen, strict=True)
        }
    return Statistics(min(visible, chunks), mean_length, _rarest(frequencies))


def _rarest(counts: dict[str, int]) -> dict[str, int]:
    held = sorted((term for term, count in counts.items() if count > 0), key=counts.__getitem__)
    return {term: counts[term] for term in held[:MAX_TERMS]}


def _count_visible(term: str, scope: AccessScope) -> ScalarSelect[int]:
    holders = select(Chunk.id).where(_matches(quoted_term(term), scope)).limit(_COUNTED)
    return select(func.count()).select_from(holders.subquery()).scalar_subquery()


def _matches(wanted: str, scope: AccessScope) -> ColumnElement[bool]:
    holds = Chunk.terms.bool_op("@@")(cast(literal(wanted, Text), TSQUERY))
    return holds & Chunk.document_id.in_(scope.document_ids())


async def _score(
    session: AsyncSession, clauses: Sequence[Clause], statistics: Statistics, scope: AccessScope, limit: int
) -> dict[int, float]:
    terms = literal(list(statistics.frequencies), ARRAY(Text))
    rarities = literal([statistics.rarity(term) for term in statistics.frequencies], ARRAY(Float))
    # Cutting the tsvector down to the query's terms is several times cheaper than unnesting all of it.
    marked = func.setweight(Chunk.terms, literal_column("'A'"), terms)
    held = func.unnest(func.ts_filter(marked, literal_column("'{a}'"))).table_valued("lexeme", column("positions"))
    frequency = func.cardinality(held.c.positions)
    rarity = Grouping(rarities)[func.array_position(terms, held.c.lexeme)]
    damping = K1 * (1 - B) + K1 * B / statistics.mean_length * cast(Chunk.length, Float)
    term_score = rarity * (K1 + 1) * frequency / (frequency + damping)
    score = select(func.coalesce(func.sum(term_score), 0.0)).select_from(held).correlate(Chunk).label("score")

    wanted = " | ".join(" & ".join(map(quoted_term, clause)) for clause in clauses)
    rows = await session.execute(
        select(Chunk.id, score).where(_matches(wanted, scope)).order_by(score.desc(), Chunk.id).limit(limit)
    )
    return dict(rows.all())
