"""The passages that the channels found, and the order in which they stand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from sqlalchemy import Float, Select, and_, bindparam, cast, func, null, select

from citewell.db.connection import Database
from citewell.db.index_tables import Chunk, ChunkEmbedding
from citewell.db.knowledge_tables import Document
from citewell.knowledge.access import AccessScope
from citewell.knowledge.terms import passage_text
from citewell.retrieval.evidence import Hit, Query
from citewell.retrieval.fusion import Ranking, fuse_by_rank, seconded
from citewell.retrieval.keywords import KeywordMatches, query_terms
from citewell.retrieval.literals import Literals
from citewell.retrieval.vectors import IN_GENERATION, Probe, VectorMatches, distance
from citewell.retrieval.word_shares import WordShares, is_foreign


@dataclass(frozen=True)
class Candidates:
    hits: list[Hit]
    """Those most worth reranking first."""
    rankings: list[Ranking]
    literals: Literals

    def ranked(self, *, k: int) -> list[Hit]:
        """By fused rank, except that holding more of the question's literals beats any rank."""
        documents = {hit.chunk_id: hit.document_id for hit in self.hits if not hit.is_enclosed}
        fused = seconded(fuse_by_rank(self.rankings, k=k), documents)
        scored = (
            replace(hit, score=(_held(self.literals, hit) + fused.get(hit.chunk_id, 0.0)) / (len(self.literals) + 1))
            for hit in self.hits
        )
        return sorted(scored, key=lambda hit: -hit.score)


async def gather_candidates(
    database: Database,
    query: Query,
    scope: AccessScope,
    keywords: KeywordMatches,
    vectors: VectorMatches,
    *,
    k: int,
    limit: int,
) -> Candidates:
    rankings = [Ranking(list(keywords.scores)), vectors.ranking]
    fused = list(fuse_by_rank(rankings, k=k))
    literal_ids = set(keywords.literal_ids)
    wanted = dict.fromkeys([*fused[:limit], *(each for each in fused if each in literal_ids), *keywords.literal_ids])
    hits = await _load(database, list(wanted), query, scope, keywords.rarities, vectors.probe)

    literals = Literals.of(query.text)
    holding = sorted((hit for hit in hits if _held(literals, hit)), key=lambda hit: -_held(literals, hit))
    # Half the places at most: a product's manual answers in many passages that do not repeat its code.
    chosen = {hit.chunk_id: hit for hit in [*holding[: (limit + 1) // 2], *hits]}
    return Candidates(list(chosen.values())[:limit], rankings, literals)


def _held(literals: Literals, hit: Hit) -> int:
    return literals.count_in(f"{hit.document}\n{passage_text(hit.heading, hit.text)}")


async def _load(
    database: Database,
    chunk_ids: Sequence[int],
    query: Query,
    scope: AccessScope,
    rarities: dict[str, float],
    probe: Probe | None,
) -> list[Hit]:
    """In the order given, without any that were deleted or hidden since the search."""
    if not chunk_ids:
        return []
    parameters = {"ids": list(chunk_ids), **(probe.parameters() if probe else {})}
    async with database.session() as session:
        rows = (await session.execute(_hits_query(scope, with_similarity=probe is not None), parameters)).all()

    asked, shares = query_terms(query.text), WordShares(query, lambda term: rarities.get(term, 0.0))
    hits = {
        chunk.id: Hit(
            chunk_id=chunk.id,
            document_id=chunk.document_id,
            document=name,
            version=version,
            heading=tuple(chunk.heading),
            page=chunk.page,
            location=chunk.location,
            text=chunk.text,
            score=0.0,
            similarity=similarity,
            coverage=shares.share_in(set(terms))
            if is_foreign(chunk.text, terms)
            else _coverage(set(terms), asked, rarities),
        )
        for chunk, name, version, terms, similarity in rows
    }
    return [hits[chunk_id] for chunk_id in chunk_ids if chunk_id in hits]


@lru_cache(maxsize=256)
def _hits_query(scope: AccessScope, *, with_similarity: bool) -> Select[Chunk, str, Any, list[str], float]:
    similarity = -distance() if with_similarity else cast(null(), Float)
    query = (
        select(Chunk, Document.name, Document.live_version, func.tsvector_to_array(Chunk.terms), similarity)
        .join(Document)
        .where(Chunk.id == func.any(bindparam("ids")), scope.shows_document())
    )
    if with_similarity:
        return query.outerjoin(ChunkEmbedding, and_(ChunkEmbedding.chunk_id == Chunk.id, IN_GENERATION))
    return query


def _coverage(held: set[str], asked: list[str], rarities: dict[str, float]) -> float:
    """A synonym's terms count when held and cost nothing when not, so they make up for the word that was typed."""
    whole = sum(rarities.get(term, 0.0) for term in asked)
    return min(1.0, sum(rarity for term, rarity in rarities.items() if term in held) / whole) if whole else 0.0
