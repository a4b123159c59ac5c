"""The jobs that fill a new index generation, switch to it, and clear the old one away."""

import asyncio
from contextlib import suppress
from typing import Any

from sqlalchemy import text, update

from citewell.db.connection import Database
from citewell.db.index_tables import IndexGeneration
from citewell.db.outages import explain
from citewell.jobs.queue import JobQueue
from citewell.knowledge import generations, index
from citewell.models.registry import Models

_BATCH = 32
_PAUSE_SECONDS = 0.2


class Rebuilder:
    def __init__(self, database: Database, queue: JobQueue, models: Models) -> None:
        self._database = database
        self._queue = queue
        self._models = models

    async def build(self, payload: dict[str, Any]) -> None:
        """The stored vectors are the only record of progress, so another worker goes on where this one stopped."""
        generation_id = payload["generation"]
        try:
            while generation := await self._fill(generation_id):
                if await index.ensure_hnsw(self._database, generation) and await self._switch(generation_id):
                    return
                await asyncio.sleep(_PAUSE_SECONDS)
        except Exception as error:
            reason = str(explain(error) or "Something went wrong. The worker's log has the cause.")
            with suppress(Exception):
                async with self._database.begin() as session:
                    await session.execute(update(IndexGeneration).filter_by(id=generation_id).values(error=reason))
            raise

    async def drop(self, payload: dict[str, Any]) -> None:
        await generations.drop(self._database, payload["generation"])
        # For its unloading of the old model.
        await generations.active_space(self._database, self._models)

    async def _fill(self, generation_id: int) -> IndexGeneration | None:
        """One pass over the chunks. None if the generation is no longer wanted."""
        last = 0
        while True:
            async with self._database.session() as session:
                generation = await session.get(IndexGeneration, generation_id)
                if generation is None or generation.status != "building":
                    return None
                passages = await generations.missing_passages(session, generation_id, after=last, limit=_BATCH)
            if not passages:
                return generation
            space = await generations.space_of(generation, self._models)
            vectors = await space.embedder.embed_passages(list(passages.values()))
            async with self._database.begin() as session:
                await generations.add_vectors(session, generation_id, list(passages), vectors)
            last = max(passages)

    async def _switch(self, generation_id: int) -> bool:
        async with self._database.begin() as session:
            # Or the first searches would be planned as if the generation were empty.
            await session.execute(text("ANALYZE (SKIP_LOCKED) chunk_embeddings (generation_id)"))
        async with self._database.begin() as session:
            await generations.lock_for_switch(session)
            return await generations.switch_if_complete(session, self._queue, generation_id)
