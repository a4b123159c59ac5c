"""An admin's change of the embedding model."""

import logging
import time

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import ConflictError, InvalidInputError, SetupError, UnavailableError
from citewell.core.shapes import Shape
from citewell.db.connection import Database
from citewell.db.index_tables import ALL_CHUNKS, ChunkEmbedding, IndexGeneration
from citewell.jobs.queue import JobQueue
from citewell.knowledge import generations, index
from citewell.models.choices import DEFAULT_EMBEDDING, Choice, ModelForm
from citewell.models.registry import Models

MAX_DIMENSIONS = 16_000
"""Of pgvector's halfvec."""

logger = logging.getLogger(__name__)


class Rebuild(Shape, frozen=True):
    done: int
    total: int
    error: str | None
    """Why it is waiting. It goes on by itself once the cause is gone."""


class IndexState(Shape, frozen=True):
    model: str
    """The one that searches use now."""
    base_url: str | None
    dimensions: int | None
    chunks: int
    rebuild: Rebuild | None


class EmbeddingTrial(Shape, frozen=True):
    dimensions: int
    duration_ms: int


class EmbeddingModel:
    def __init__(self, database: Database, queue: JobQueue, models: Models) -> None:
        self._database = database
        self._queue = queue
        self._models = models

    async def warm_up(self) -> None:
        try:
            if await generations.active_space(self._database, self._models):
                return
        except SetupError as error:
            # The server must start all the same, because that is where another model is chosen.
            logger.warning("Search goes by keywords alone: %s", error)
        else:
            await self._models.embedder()

    async def index_state(self) -> IndexState:
        async with self._database.session() as session:
            living = await generations.living(session)
            chunks = (await index.term_counts(session, [ALL_CHUNKS]))[ALL_CHUNKS]
            rebuild = None
            if building := living.get("building"):
                done = await session.scalar(select(func.count()).where(ChunkEmbedding.generation_id == building.id))
                rebuild = Rebuild(min(done or 0, chunks), chunks, building.error)
        if active := living.get("active"):
            return IndexState(active.model, active.base_url, active.dimensions, chunks, rebuild)
        return IndexState(DEFAULT_EMBEDDING.model, None, None, chunks, rebuild)

    async def test(self, form: ModelForm) -> EmbeddingTrial:
        return await self._try(await self._choice(form))

    async def choose(self, form: ModelForm | None) -> None:
        """None is the default. Nothing changes unless the model works."""
        choice = await self._choice(form) if form else DEFAULT_EMBEDDING
        trial = await self._try(choice)
        async with self._database.begin() as session:
            await generations.lock_for_switch(session)
            await self._head_for(session, choice, trial.dimensions)

    async def cancel_rebuild(self) -> None:
        async with self._database.begin() as session:
            await generations.lock_for_switch(session)
            living = await generations.living(session)
            if "building" not in living:
                raise ConflictError("No rebuild is under way. To go back to a model, choose it again.")
            await self._head_for(session, Choice.of(living["active"]), living["active"].dimensions)

    async def _choice(self, form: ModelForm) -> Choice:
        async with self._database.session() as session:
            living = await generations.living(session)
        newest_first = sorted(living.values(), key=lambda generation: -generation.id)
        return self._models.choices.from_form("embedding", form, [Choice.of(each) for each in newest_first])

    async def _try(self, choice: Choice) -> EmbeddingTrial:
        try:
            embedder = await self._models.embedder(choice)
            began = time.perf_counter()
            await embedder.embed_passages(["The office opens at nine.", "Parcels arrive at noon."])
        except (SetupError, UnavailableError) as error:
            raise InvalidInputError(str(error)) from error
        if embedder.dimensions > MAX_DIMENSIONS:
            raise InvalidInputError(
                f"{choice.model} gives {embedder.dimensions:,} dimensions. Choose one with {MAX_DIMENSIONS:,} or fewer."
            )
        return EmbeddingTrial(embedder.dimensions, round((time.perf_counter() - began) * 1000))

    async def _head_for(self, session: AsyncSession, choice: Choice, dimensions: int) -> None:
        await self._models.choices.save(session, "embedding", None if choice == DEFAULT_EMBEDDING else choice)
        is_there = False
        for generation in (await generations.living(session)).values():
            if (Choice.of(generation), generation.dimensions) == (choice, dimensions):
                generation.sealed_key, is_there = choice.sealed_key, True
            elif generation.status == "building":
                await generations.retire(session, self._queue, generation)
        if is_there:
            return
        new = IndexGeneration(
            provider=choice.provider,
            model=choice.model,
            base_url=choice.base_url,
            sealed_key=choice.sealed_key,
            dimensions=dimensions,
            status="building",
        )
        session.add(new)
        await session.flush()
        if not await generations.switch_if_complete(session, self._queue, new.id):
            await self._queue.enqueue(session, generations.BUILD_JOB, {"generation": new.id})
