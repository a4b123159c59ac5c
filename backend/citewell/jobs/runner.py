"""One worker's loop over pgqueuer's tables.

pgqueuer's own QueueManager deletes a job that is cancelled, or whose retry cannot be written. Here a job leaves the
queue in one way only: its handler returned.
"""

import asyncio
import json
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import uuid4

import asyncpg
from pgqueuer import Job, Queries
from pgqueuer.ports.repository import EntrypointExecutionParameter
from pgqueuer.types import QueueEntrypoint, QueueManagerId

from citewell.core.observing import Observer, observed_job
from citewell.db.connection import Database

Handler = Callable[[dict[str, Any]], Awaitable[None]]

JOBS_AT_ONCE = 2
"""Of each kind, in one worker; and one heavy job beside them."""
ABANDONED_AFTER = timedelta(seconds=10)
LONGEST_BACKOFF_SECONDS = 60
_TICK_SECONDS = 1
_HEARTBEAT_SECONDS = 2
_PRUNE_SECONDS = 600

# Each names this worker, so that one which stalled and lost its job cannot settle it for the new owner.
_FINISH = "DELETE FROM pgqueuer WHERE queue_manager_id = $1 AND id = $2"
_RETRY = """
    UPDATE pgqueuer SET status = 'queued', queue_manager_id = NULL, attempts = attempts + 1, execute_after = now() + $3
    WHERE queue_manager_id = $1 AND id = $2
"""
_HAND_BACK = "UPDATE pgqueuer SET status = 'queued', queue_manager_id = NULL WHERE queue_manager_id = $1"
_PRUNE = "DELETE FROM pgqueuer_log WHERE created < now() - interval '1 day'"

logger = logging.getLogger(__name__)


def lane_name(kind: str, *, heavy: bool) -> QueueEntrypoint:
    return QueueEntrypoint(f"{kind}:heavy" if heavy else kind)


class Runner:
    def __init__(self, database: Database, handlers: Mapping[str, Handler], observer: Observer | None = None) -> None:
        self._observer = observer
        self._dsn = database.dsn
        self._revision = database.revision
        self._id = QueueManagerId(uuid4())
        self._lanes = {
            lane_name(kind, heavy=heavy): (handler, 1 if heavy else JOBS_AT_ONCE)
            for kind, handler in handlers.items()
            for heavy in (False, True)
        }
        self._running: dict[asyncio.Task[None], Job] = {}
        self._wake = asyncio.Event()
        self._failures = 0
        self.takes_jobs = True

    @property
    def is_busy(self) -> bool:
        return not all(task.done() for task in self._running)

    async def run(self) -> None:
        try:
            while True:
                try:
                    await self._work()
                except Exception as error:
                    if not self._failures:
                        logger.warning("The job queue lost the database, and keeps trying: %r", error)
                    self._failures += 1
                    await asyncio.sleep(min(self._failures, 3))
        finally:
            await self._stop()

    async def _work(self) -> None:
        connection = await asyncpg.connect(self._dsn, timeout=5, command_timeout=30)
        try:
            queries = Queries.from_asyncpg_connection(connection)
            await connection.add_listener("ch_pgqueuer", self._on_change)
            next_heartbeat = next_prune = 0.0
            while True:
                self._wake.clear()
                await self._settle(connection)
                # Before the heartbeat, so that an outdated worker's jobs pass to a newer one.
                await self._revision.check(connection)
                if self._running and time.monotonic() >= next_heartbeat:
                    await queries.update_heartbeat([job.id for job in self._running.values()])
                    next_heartbeat = time.monotonic() + _HEARTBEAT_SECONDS
                if time.monotonic() >= next_prune:
                    await connection.execute(_PRUNE)
                    next_prune = time.monotonic() + _PRUNE_SECONDS
                if not await self._take(queries):
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_TICK_SECONDS):
                            await self._wake.wait()
                self._failures = 0
        finally:
            connection.terminate()

    def _on_change(self, _connection: object, _process: int, _channel: str, change: Any) -> None:
        # A finished job leaves nothing new to take.
        if json.loads(change)["operation"] != "delete":
            self._wake.set()

    async def _take(self, queries: Queries) -> bool:
        busy = Counter(job.entrypoint for job in self._running.values())
        free = {
            lane: EntrypointExecutionParameter(concurrency_limit=0)
            for lane, (_, places) in self._lanes.items()
            if self.takes_jobs and busy[lane] < places
        }
        jobs = await queries.dequeue(1, free, self._id, None, ABANDONED_AFTER) if free else []
        for job in jobs:
            # After a late heartbeat, the queue can offer a job that is still running here.
            if all(job.id != running.id for running in self._running.values()):
                task = asyncio.create_task(self._handle(job))
                task.add_done_callback(lambda _: self._wake.set())
                self._running[task] = job
        return bool(jobs)

    async def _handle(self, job: Job) -> None:
        handler, _ = self._lanes[job.entrypoint]
        with observed_job(self._observer, job.entrypoint.partition(":")[0], job.headers):
            await handler(json.loads(job.payload or b"{}"))

    async def _settle(self, connection: asyncpg.Connection) -> None:
        for task in [task for task in self._running if task.done()]:
            job = self._running[task]
            error = asyncio.CancelledError() if task.cancelled() else task.exception()
            if error is None:
                await connection.execute(_FINISH, self._id, job.id)
            else:
                delay = min(2**job.attempts, LONGEST_BACKOFF_SECONDS)
                await connection.execute(_RETRY, self._id, job.id, timedelta(seconds=delay))
                logger.warning(
                    "Job %s (%s) runs again in %d s: %r",
                    *(job.id, job.entrypoint, delay, error),
                    exc_info=None if job.attempts else error,
                )
            del self._running[task]

    async def _stop(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        self._running = {task: job for task, job in self._running.items() if not task.cancelled()}
        try:
            connection = await asyncpg.connect(self._dsn, timeout=2, command_timeout=2)
            try:
                await self._settle(connection)
                await connection.execute(_HAND_BACK, self._id)
            finally:
                connection.terminate()
        except Exception as error:
            logger.warning("Unfinished jobs could not be handed back; the next worker will find them: %r", error)
