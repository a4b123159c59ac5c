"""Nearest chunks in the active generation's space."""

import logging
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    ARRAY,
    REAL,
    ColumnElement,
    Float,
    Select,
    SQLColumnExpression,
    any_,
    bindparam,
    cast,
    func,
    select,
)
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import SetupError, UnavailableError
from citewell.db.connection import Database
from citewell.db.index_tables import ALL_CHUNKS, Chunk, ChunkEmbedding, IndexGeneration
from citewell.knowledge import generations, index
from citewell.knowledge.access import EVERYTHING, AccessScope
from citewell.models.protocols import Vectors
from citewell.models.registry import Models
from citewell.retrieval.evidence import Query
from citewell.retrieval.fusion import Ranking

logger = logging.getLogger(__name__)

_EF_SEARCH = 200
_WALK, _FAR_WALK = 100, 600
"""How many visible chunks a walk of the graph collects."""
_BEST, _LATECOMERS = 20, 2
_FEW_CHUNKS, _SMALL_SHARE = 5_000, 1 / 6
"""Looking a vector up costs about as much as reading six in a row."""
_FOREIGN_WEIGHT = 0.05
"""In a language that the embedder does not know, its order only breaks near ties and fills empty places."""
_TUNE_PLANNER = select(
    func.set_config("hnsw.ef_search", str(_EF_SEARCH), True),
    func.set_config("hnsw.iterative_scan", "relaxed_order", True),
    # The best plan depends on how much the scope hides.
    func.set_config("plan_cache_mode", "force_custom_plan", True),
    # Compiling, or starting workers, takes longer than the scan.
    func.set_config("jit", "off", True),
    func.set_config("max_parallel_workers_per_gather", "0", True),
)
IN_GENERATION = ChunkEmbedding.generation_id == bindparam("generation")

_Way = Literal["graph", "every vector", "by document"]
Found = list[tuple[float, int]]
"""Distances and chunks, in the order that the scan met them."""


@dataclass(frozen=True)
class Probe:
    """A query's vector, tied to the only generation that it may be compared with."""

    generation: IndexGeneration
    vector: Vectors

    def parameters(self) -> dict[str, Any]:
        """For a statement that uses `IN_GENERATION` and `distance`."""
        return {"generation": self.generation.id, "vector": self.vector.tolist()}


@dataclass(frozen=True)
class VectorMatches:
    ranking: Ranking
    probe: Probe | None
    """None until something has been indexed, or if the embedder failed."""
    failed: bool = False


async def search_vectors(
    database: Database, models: Models, query: Query, scope: AccessScope, *, limit: int
) -> VectorMatches:
    while True:
        try:
            if (space := await generations.active_space(database, models)) is None:
                return VectorMatches(Ranking([]), None)
            probe = Probe(space.generation, await space.embedder.embed_query(query.expanded))
        except (SetupError, UnavailableError) as error:
            logger.warning("A search went by keywords alone: %s", error)
            return VectorMatches(Ranking([]), None, failed=True)
        async with database.session() as session:
            chunk_ids = await nearest(session, probe, scope, limit=limit)
            # Otherwise the index switched models meanwhile, and these vectors may already have been going.
            if await generations.is_active(session, space.generation):
                weight = 1.0 if space.embedder.understands(query.text) else _FOREIGN_WEIGHT
                return VectorMatches(Ranking(chunk_ids, weight), probe)


async def nearest(session: AsyncSession, probe: Probe, scope: AccessScope, *, limit: int) -> list[int]:
    async def closest(way: _Way, count: int) -> Found:
        query = _closest_query(scope, probe.generation.dimensions, way, count)
        return [(away, chunk_id) for away, chunk_id in await session.execute(query, probe.parameters())]

    visible = await _count(session, scope)
    await session.execute(_TUNE_PLANNER)
    if visible > index.EXACT_SCAN_LIMIT:
        # Among hidden chunks the walk meets visible ones out of order, so it goes on until it has a full list of them.
        wanted = max(limit, _WALK)
        found = await closest("graph", wanted)
        # It gives up when it meets little but hidden chunks.
        if len(found) == wanted:
            if is_still_improving(found):
                found = await closest("graph", max(limit, _FAR_WALK))
            return [chunk_id for _, chunk_id in sorted(found)[:limit]]
    is_few = visible <= _FEW_CHUNKS or visible < _SMALL_SHARE * await _count(session, EVERYTHING)
    found = await closest("by document" if is_few else "every vector", limit)
    return [chunk_id for _, chunk_id in sorted(found)]


async def _count(session: AsyncSession, scope: AccessScope) -> int:
    return (await index.term_counts(session, [ALL_CHUNKS], scope))[ALL_CHUNKS]


def is_still_improving(found: Found) -> bool:
    """Whether a walk met several of its best late, as it does when all that lies near the question is hidden."""
    return len(set(sorted(found)[:_BEST]) - set(found[:_BEST])) >= _LATECOMERS


@lru_cache(maxsize=256)
def _closest_query(scope: AccessScope, dimensions: int, way: _Way, limit: int) -> Select[float, int]:
    embedding: SQLColumnExpression[Any] = ChunkEmbedding.embedding
    shown: ColumnElement[bool] = Chunk.document_id.in_(scope.document_ids())
    if way == "graph":
        # Only this expression is indexed, so the planner cannot turn an exact scan into an approximate one.
        # Until the index is built, this way is exact too.
        embedding = cast(embedding, HALFVEC(dimensions))
    elif way == "by document":
        # The planner cannot tell how small the open collections are, and would read every vector. An array it expects
        # to be short.
        shown = Chunk.document_id == any_(func.array(scope.document_ids().scalar_subquery()))
    labelled = distance(embedding).label("distance")
    return (
        select(labelled, ChunkEmbedding.chunk_id)
        .join(Chunk)
        .where(IN_GENERATION, shown)
        .order_by(labelled)
        .limit(limit)
    )


def distance(embedding: SQLColumnExpression[Any] = ChunkEmbedding.embedding) -> ColumnElement[float]:
    """The cosine, negated: all vectors have unit length."""
    return embedding.op("<#>", return_type=Float)(cast(bindparam("vector", type_=ARRAY(REAL)), HALFVEC()))
