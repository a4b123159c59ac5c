"""Every passage's vector under a proposed embedding model, in a generation that no asker searches."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta

from sqlalchemy import func, select

from citewell.core.errors import TooLargeError
from citewell.db.connection import Database
from citewell.db.index_tables import ALL_CHUNKS, IndexGeneration
from citewell.knowledge import generations, index
from citewell.knowledge.generations import Space
from citewell.models.choices import Choice
from citewell.models.registry import Models

MAX_PASSAGES = 20_000
"""They are all embedded, and then scanned exactly."""

_BATCH = 32
_ABANDONED_AFTER = timedelta(days=2)


async def check_size(database: Database) -> None:
    async with database.session() as session:
        count = (await index.term_counts(session, [ALL_CHUNKS]))[ALL_CHUNKS]
    if count > MAX_PASSAGES:
        raise TooLargeError(
            f"An embedding model can be previewed on up to {MAX_PASSAGES:,} passages, and the index has {count:,}. "
            "Try it on some of the documents with `citewell eval --documents`."
        )


@asynccontextmanager
async def scratch_space(database: Database, models: Models, choice: Choice) -> AsyncIterator[Space]:
    """It is born retired, which keeps it from searches and from ingestion."""
    await check_size(database)
    embedder = await models.embedder(choice)
    generation = IndexGeneration(
        provider=choice.provider,
        model=choice.model,
        base_url=choice.base_url,
        dimensions=embedder.dimensions,
        status="retired",
    )
    is_left_over = IndexGeneration.status == "retired", IndexGeneration.created_at < func.now() - _ABANDONED_AFTER
    async with database.begin() as session:
        left_by_crashes = (await session.scalars(select(IndexGeneration.id).where(*is_left_over))).all()
        session.add(generation)
    try:
        for each in left_by_crashes:
            await generations.drop(database, each)
        yield Space(generation, embedder)
    finally:
        await generations.drop(database, generation.id)


async def catch_up(database: Database, space: Space) -> None:
    """Embeds the passages that have no vector there yet."""
    last = 0
    while True:
        async with database.session() as session:
            passages = await generations.missing_passages(session, space.generation.id, after=last, limit=_BATCH)
        if not passages:
            return
        vectors = await space.embedder.embed_passages(list(passages.values()))
        async with database.begin() as session:
            await generations.add_vectors(session, space.generation.id, list(passages), vectors, status="retired")
        last = max(passages)
