"""The life of an index generation: building, active, retired, gone.

The active generation has a vector for every chunk, but for imported ones whose job has yet to embed them. Writers
of chunks share one lock and check that their vectors are still the active ones; a switch takes that lock alone and
checks that no chunk lacks a vector.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, func, select, tuple_, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.db.connection import Database
from citewell.db.index_tables import Chunk, ChunkEmbedding, GenerationStatus, IndexGeneration
from citewell.jobs.queue import JobQueue
from citewell.knowledge import index
from citewell.knowledge.terms import passage_text
from citewell.models.choices import Choice
from citewell.models.protocols import Embedder, Vectors
from citewell.models.registry import Models
from citewell.models.stand_ins import current_stand_ins

BUILD_JOB, DROP_JOB = "build-generation", "drop-generation"
_SWITCH_LOCK = 0x63770203


@dataclass(frozen=True)
class Space:
    """A generation, and the only embedder whose vectors belong in it."""

    generation: IndexGeneration
    embedder: Embedder


async def living(session: AsyncSession) -> dict[GenerationStatus, IndexGeneration]:
    rows = await session.scalars(select(IndexGeneration).where(IndexGeneration.status != "retired"))
    return {generation.status: generation for generation in rows}


async def space_of(generation: IndexGeneration, models: Models) -> Space:
    return Space(generation, await models.embedder(Choice.of(generation), generation.dimensions))


async def active_space(database: Database, models: Models) -> Space | None:
    """None until something is indexed or a model is chosen. Also how each process learns that it can unload one."""
    async with database.session() as session:
        if (stand_ins := current_stand_ins()) and stand_ins.space:
            return Space(await session.get_one(IndexGeneration, stand_ins.space[0]), stand_ins.space[1])
        generations = await living(session)
    if "active" not in generations:
        return None
    models.keep_embedders(map(Choice.of, generations.values()))
    return await space_of(generations["active"], models)


async def is_active(session: AsyncSession, generation: IndexGeneration) -> bool:
    if (stand_ins := current_stand_ins()) and stand_ins.space:
        return stand_ins.space[0] == generation.id
    return await session.scalar(select(IndexGeneration.status).where(IndexGeneration.id == generation.id)) == "active"


async def hold_off_switch(session: AsyncSession) -> None:
    """Until the transaction ends. Take this before any row lock."""
    await session.execute(select(func.pg_advisory_xact_lock_shared(_SWITCH_LOCK)))


async def lock_for_switch(session: AsyncSession) -> None:
    await session.execute(select(func.pg_advisory_xact_lock(_SWITCH_LOCK)))


async def switch_if_complete(session: AsyncSession, queue: JobQueue, generation_id: int) -> bool:
    """Under `lock_for_switch`."""
    generations = await living(session)
    building = generations.get("building")
    if not building or building.id != generation_id or await missing_passages(session, building.id, limit=1):
        return False
    if active := generations.get("active"):
        await retire(session, queue, active)
    building.status, building.error = "active", None
    return True


async def retire(session: AsyncSession, queue: JobQueue, generation: IndexGeneration) -> None:
    """Under `lock_for_switch`."""
    generation.status, generation.sealed_key = "retired", None
    await session.flush()
    await queue.enqueue(session, DROP_JOB, {"generation": generation.id})


async def missing_passages(
    session: AsyncSession, generation_id: int, *only: ColumnElement[bool], limit: int, after: int = 0
) -> dict[int, str]:
    rows = await session.execute(
        select(Chunk.id, Chunk.heading, Chunk.text)
        .where(Chunk.id > after, _lacks(generation_id), *only)
        .order_by(Chunk.id)
        .limit(limit)
    )
    return {chunk_id: passage_text(heading, text) for chunk_id, heading, text in rows}


async def add_vectors(
    session: AsyncSession,
    generation_id: int,
    chunk_ids: Sequence[int],
    vectors: Vectors,
    *,
    status: GenerationStatus = "building",
) -> None:
    """To a generation that is still being built, for the chunks that are still there and still lack one."""
    # The row lock also makes two workers on one job take turns.
    building = update(IndexGeneration).where(IndexGeneration.id == generation_id, IndexGeneration.status == status)
    if not await session.scalar(building.values(error=None).returning(IndexGeneration.id)):
        return
    # A locked chunk is being deleted. If that is rolled back, the next pass finds it.
    wanted = select(Chunk.id).where(Chunk.id.in_(chunk_ids), _lacks(generation_id))
    if kept := list(await session.scalars(wanted.with_for_update(read=True, key_share=True, skip_locked=True))):
        await index.copy_vectors(session, generation_id, kept, vectors[[chunk_ids.index(each) for each in kept]])


async def drop(database: Database, generation_id: int) -> None:
    await index.drop_hnsw(database, generation_id)
    key = (ChunkEmbedding.chunk_id, ChunkEmbedding.generation_id)
    unlocked = select(*key).where(ChunkEmbedding.generation_id == generation_id).with_for_update(skip_locked=True)
    # First what needs no waiting, so that this cannot deadlock with the deletion of a document.
    async with database.begin() as session:
        await session.execute(
            delete(ChunkEmbedding).where(tuple_(*key).in_(unlocked)).execution_options(synchronize_session=False)
        )
    async with database.begin() as session:
        await session.execute(delete(IndexGeneration).where(IndexGeneration.id == generation_id))


def _lacks(generation_id: int) -> ColumnElement[bool]:
    # Not an anti-join: the planner takes a new generation for empty, and would compare every pair of rows.
    vector = select(ChunkEmbedding.chunk_id).where(
        ChunkEmbedding.chunk_id == Chunk.id, ChunkEmbedding.generation_id == generation_id
    )
    return vector.correlate(Chunk).scalar_subquery().is_(None)
