"""The background work that a process takes on."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from citewell.api.backend import Backend
from citewell.ingestion.formats import check_format
from citewell.ingestion.indexer import Indexer
from citewell.ingestion.rebuilder import Rebuilder
from citewell.knowledge.generations import BUILD_JOB, DROP_JOB
from citewell.sync.scheduler import Scheduler


@asynccontextmanager
async def working(backend: Backend) -> AsyncIterator[None]:
    followers = [backend.spreadsheets.follow]
    indexer = Indexer(backend.database, backend.files, backend.queue, backend.models, backend.parsers, followers)
    rebuilder = Rebuilder(backend.database, backend.queue, backend.models)
    handlers = {
        "ingest": indexer.ingest,
        BUILD_JOB: rebuilder.build,
        DROP_JOB: rebuilder.drop,
        "discard-file": backend.documents.discard_file,
    }
    jobs = asyncio.create_task(backend.queue.run(handlers))
    try:
        yield
    finally:
        jobs.cancel()
        with suppress(asyncio.CancelledError):
            await jobs
        await indexer.close()


@asynccontextmanager
async def syncing(backend: Backend) -> AsyncIterator[None]:
    """Apart from `working`, because a passing command may not have been given the server's roots."""
    syncs = asyncio.create_task(Scheduler(backend.database, backend.sources, backend.documents, check_format).run())
    try:
        yield
    finally:
        syncs.cancel()
        with suppress(asyncio.CancelledError):
            await syncs
