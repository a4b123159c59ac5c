"""The background work that a process takes on."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from citewell.api.backend import Backend
from citewell.ingestion.indexer import Indexer


@asynccontextmanager
async def working(backend: Backend) -> AsyncIterator[None]:
    indexer = Indexer(backend.database, backend.files, backend.queue, backend.models)
    handlers = {"ingest": indexer.ingest, "discard-file": backend.documents.discard_file}
    jobs = asyncio.create_task(backend.queue.run(handlers))
    try:
        yield
    finally:
        jobs.cancel()
        with suppress(asyncio.CancelledError):
            await jobs
        await indexer.close()
