"""Nearest chunks in the active generation's space."""

import logging
from dataclasses import dataclass
from typing import Any

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import ColumnElement, Float, SQLColumnExpression, any_, cast, func, literal, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import SetupError, UnavailableError
from citewell.db.connection import Database
from citewell.db.index_tables import Chunk, ChunkEmbedding, IndexGeneration
from citewell.knowledge import generations, index
from citewell.knowledge.access import AccessScope
from citewell.models.protocols import Vectors
from citewell.models.registry import Models
from citewell.retrieval.evidence import Query
from citewell.retrieval.fusion import Ranking
from citewell.retrieval.scans import begin_scan

logger = logging.getLogger(__name__)

_EF_SEARCH = 200
_FEW_CHUNKS = 5_000
_FOREIGN_WEIGHT = 0.05
"""In a language that the embedder does not know, its order only breaks near ties and fills empty places."""


@dataclass(frozen=True)
class Probe:
    """A query's vector, tied to the only generation that it may be compared with."""

    generation: IndexGeneration
    vector: Vectors

    def in_generation(self) -> ColumnElement[bool]:
        return ChunkEmbedding.generation_id == self.generation.id

    def distance(self, embedding: SQLColumnExpression[Any] = ChunkEmbedding.embedding) -> ColumnElement[float]:
        """The cosine, negated: all vectors have unit length."""
        return embedding.op("<#>", return_type=Float)(cast(literal(self.vector.tolist(), HALFVEC()), HALFVEC()))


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
    visible = await begin_scan(session, scope)
    shown: ColumnElement[bool] = Chunk.document_id.in_(scope.document_ids())
    if visible > index.EXACT_SCAN_LIMIT and await index.has_hnsw(session, probe.generation):
        await session.execute(
            select(
                func.set_config("hnsw.ef_search", str(_EF_SEARCH), True),
                func.set_config("hnsw.iterative_scan", "relaxed_order", True),
            )
        )
        # Only this expression is indexed, so the planner cannot turn the exact scan below into an approximate one.
        indexed = cast(ChunkEmbedding.embedding, HALFVEC(probe.generation.dimensions))
        # Among hidden chunks the walk meets visible ones out of order, so it goes on until it has a full list of them.
        wanted = max(limit, _EF_SEARCH)
        found = await _closest(session, probe, probe.distance(indexed), shown, wanted)
        # It gives up when it meets little but hidden chunks.
        if len(found) == wanted:
            return found[:limit]
    if visible <= _FEW_CHUNKS:
        # The planner cannot tell how small the open collections are, and would read every vector. An array it expects
        # to be short.
        shown = Chunk.document_id == any_(func.array(scope.document_ids().scalar_subquery()))
    return await _closest(session, probe, probe.distance(), shown, limit)


async def _closest(
    session: AsyncSession, probe: Probe, distance: ColumnElement[float], shown: ColumnElement[bool], limit: int
) -> list[int]:
    labelled = distance.label("distance")
    rows = await session.execute(
        select(labelled, ChunkEmbedding.chunk_id)
        .join(Chunk)
        .where(probe.in_generation(), shown)
        .order_by(labelled)
        .limit(limit)
    )
    # An iterative scan returns rows slightly out of order.
    return [chunk_id for _, chunk_id in sorted(rows.all())]
