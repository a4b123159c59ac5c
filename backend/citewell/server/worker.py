"""The background work that a process takes on."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import partial

from citewell.api.backend import Backend
from citewell.console.retention import keep_pruning
from citewell.evaluation.gaps.rechecks import RECHECK_JOB, follow_ingestion
from citewell.evaluation.gaps.topics import Topics
from citewell.evaluation.set_runner import SetRunner
from citewell.evaluation.set_runs import RUN_JOB
from citewell.ingestion.formats import check_format
from citewell.ingestion.indexer import Indexer
from citewell.ingestion.rebuilder import Rebuilder
from citewell.jobs.runner import Handler
from citewell.knowledge.generations import BUILD_JOB, DROP_JOB
from citewell.knowledge.restemming import RESTEM_JOB, restem
from citewell.runs.shortfalls import GROUP_JOB
from citewell.runs.waiting import ADVANCE_JOB, RESUME_JOB
from citewell.sync.scheduler import Scheduler
from citewell.transfer.finishing import EMBED_JOB, FINISH_JOB, Finisher


@asynccontextmanager
async def working(backend: Backend) -> AsyncIterator[None]:
    followers = [backend.spreadsheets.follow, follow_ingestion]
    indexer = Indexer(backend.database, backend.files, backend.queue, backend.models, backend.parsers, followers)
    finisher = Finisher(backend.database, backend.models)
    rebuilder = Rebuilder(backend.database, backend.queue, backend.models)
    handlers: dict[str, Handler] = {
        "ingest": indexer.ingest,
        BUILD_JOB: rebuilder.build,
        DROP_JOB: rebuilder.drop,
        FINISH_JOB: finisher.finish,
        EMBED_JOB: finisher.embed,
        RESTEM_JOB: partial(restem, backend.database),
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


def syncing(backend: Backend) -> AbstractAsyncContextManager[None]:
    """Apart from `working`, because a passing command may not have been given the server's roots."""
    return _meanwhile(Scheduler(backend.database, backend.sources, backend.documents, check_format, backend.audit).run)


@asynccontextmanager
async def resuming(backend: Backend) -> AsyncIterator[None]:
    """Apart from `working`, because a passing command would take up a run and end in the middle of it."""
    handlers = {
        RESUME_JOB: backend.assistant.resume,
        ADVANCE_JOB: backend.plan_engine.advance,
        RUN_JOB: SetRunner(backend.database, backend.users, backend.examiner, backend.set_runs).run,
    }
    async with (
        _meanwhile(partial(backend.queue.run, handlers)),
        _meanwhile(backend.inputs.keep_expiring),
        _meanwhile(backend.plan_engine.keep_recovering),
    ):
        yield


def minding_gaps(backend: Backend) -> AbstractAsyncContextManager[None]:
    """Apart from `working`, because a passing command would load the models that answer, and then end."""
    handlers = {GROUP_JOB: Topics(backend.database, backend.models).group, RECHECK_JOB: backend.gap_rechecks.run}
    return _meanwhile(partial(backend.queue.run, handlers))


def pruning(backend: Backend) -> AbstractAsyncContextManager[None]:
    return _meanwhile(lambda: keep_pruning(backend.database, backend.settings, backend.audit))


@asynccontextmanager
async def _meanwhile(work: Callable[[], Coroutine[None, None, None]]) -> AsyncIterator[None]:
    task = asyncio.create_task(work())
    try:
        yield
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
