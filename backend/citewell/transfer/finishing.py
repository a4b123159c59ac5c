"""The jobs that follow an import: the upkeep of the index, and embedding what came without usable vectors."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from sqlalchemy import func, select, update

from citewell.db.connection import Database
from citewell.db.index_tables import Chunk
from citewell.db.knowledge_tables import Document
from citewell.db.outages import explain
from citewell.knowledge import generations, index
from citewell.models.registry import Models

FINISH_JOB, EMBED_JOB = "finish-import", "embed-imported"

_BATCH = 32


class Finisher:
    def __init__(self, database: Database, models: Models) -> None:
        self._database = database
        self._models = models

    async def finish(self, _payload: dict[str, Any]) -> None:
        await index.maintain(self._database)

    async def embed(self, payload: dict[str, Any]) -> None:
        """The stored vectors are the only record of progress, and the model is whichever is in service."""
        document_id = UUID(payload["document"])
        try:
            while await self._embed_missing(document_id):
                continue
        except Exception as error:
            reason = explain(error) or "Something went wrong. The worker's log has the cause."
            with suppress(Exception):
                await self._report(document_id, status="queued", error=f"Waiting to try again. {reason}")
            raise
        await self._report(document_id, status="ready", progress=1.0, error=None)

    async def _embed_missing(self, document_id: UUID) -> int:
        """One pass. Gives how many passages lacked a vector."""
        last = done = 0
        while space := await generations.active_space(self._database, self._models):
            async with self._database.session() as session:
                passages = await generations.missing_passages(
                    session, space.generation.id, Chunk.document_id == document_id, after=last, limit=_BATCH
                )
            if not passages:
                break
            position = select(Chunk.position).where(Chunk.id == min(passages)).scalar_subquery()
            share = func.coalesce(position, 0) / func.greatest(Document.chunk_count, 1.0)
            await self._report(document_id, status="processing", progress=share, error=None)
            vectors = await space.embedder.embed_passages(list(passages.values()))
            async with self._database.begin() as session:
                await generations.add_vectors(session, space.generation.id, list(passages), vectors, status="active")
            last, done = max(passages), done + len(passages)
        return done

    async def _report(self, document_id: UUID, **values: Any) -> None:
        """Unless a later upload has the document's status to itself."""
        is_ours = Document.id == document_id, Document.version == Document.live_version, Document.status != "ready"
        async with self._database.begin() as session:
            await session.execute(update(Document).where(*is_ours).values(**values))
