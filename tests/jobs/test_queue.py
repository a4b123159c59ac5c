import asyncio
from contextlib import asynccontextmanager

import pytest
from sqlalchemy import text

from citewell.jobs.queue import JobQueue
from citewell.jobs.runner import JOBS_AT_ONCE
from tests.support.waiting import eventually


@asynccontextmanager
async def working(database, handler):
    worker = asyncio.create_task(JobQueue(database).run({"greet": handler}))
    try:
        yield
    finally:
        worker.cancel()
        await asyncio.wait([worker])


async def enqueue(database, *numbers, kind="greet", heavy=False):
    async with database.begin() as session:
        for number in numbers:
            await JobQueue(database).enqueue(session, kind, {"number": number}, heavy=heavy)


async def statuses(database):
    async with database.session() as session:
        return list(await session.scalars(text("SELECT status FROM pgqueuer ORDER BY id")))


async def drained(database):
    async def probe():
        return not await statuses(database)

    await eventually(probe)


class Handler:
    def __init__(self, *, blocked=False):
        self.started = []
        self.release = asyncio.Event()
        if not blocked:
            self.release.set()

    async def __call__(self, payload):
        self.started.append(payload["number"])
        await self.release.wait()


async def test_job_is_rolled_back_with_its_transaction(database):
    async with database.session() as session:
        await JobQueue(database).enqueue(session, "greet", {})
        await session.rollback()

    assert await statuses(database) == []


async def test_two_workers_run_each_job_once(database):
    handler = Handler()
    async with working(database, handler), working(database, handler):
        await enqueue(database, *range(40))
        await drained(database)

    assert sorted(handler.started) == list(range(40))


@pytest.mark.parametrize("error", [RuntimeError, asyncio.CancelledError])
async def test_failed_job_runs_again_and_holds_up_no_other(database, error):
    started = []

    async def handler(payload):
        started.append(payload["number"])
        if started == [0]:
            raise error

    await enqueue(database, 0, 1)
    async with working(database, handler):
        await drained(database)

    assert started == [0, 1, 0]


async def test_heavy_jobs_take_turns_beside_the_others(database):
    handler = Handler(blocked=True)
    await enqueue(database, 100, 101, heavy=True)
    await enqueue(database, *range(JOBS_AT_ONCE + 1))
    async with working(database, handler):
        await eventually(lambda: len(handler.started) > JOBS_AT_ONCE)
        assert sorted(handler.started) == [*range(JOBS_AT_ONCE), 100]
        handler.release.set()
        await drained(database)


async def test_stopped_worker_hands_its_job_back(database):
    handler = Handler(blocked=True)
    await enqueue(database, 1)
    async with working(database, handler):
        await eventually(lambda: handler.started)

    assert await statuses(database) == ["queued"]


async def test_long_job_keeps_its_heartbeat(database):
    async def heartbeat():
        async with database.session() as session:
            return await session.scalar(text("SELECT heartbeat FROM pgqueuer"))

    handler = Handler(blocked=True)
    await enqueue(database, 1)
    async with working(database, handler):
        await eventually(lambda: handler.started)
        first = await heartbeat()

        async def has_moved_on():
            return (await heartbeat() - first).total_seconds() > 1

        await eventually(has_moved_on)

    assert handler.started == [1]


async def test_job_of_an_unknown_kind_waits_for_a_worker_that_knows_it(database):
    handler = Handler()
    await enqueue(database, 1, kind="newer")
    await enqueue(database, 2)
    async with working(database, handler):
        await eventually(lambda: handler.started)

    assert handler.started == [2]
    assert await statuses(database) == ["queued"]


async def test_worker_outlasts_a_database_outage(database, databases, database_url, caplog):
    handler = Handler(blocked=True)
    await enqueue(database, 1)
    async with working(database, handler):
        await eventually(lambda: handler.started)
        async with databases.outage(database_url):
            handler.release.set()
            await eventually(lambda: "lost the database" in caplog.text)
        await enqueue(database, 2)
        await drained(database)

    assert handler.started == [1, 2]
