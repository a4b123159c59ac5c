import asyncio
import threading
from contextlib import asynccontextmanager

import pytest

from citewell.core.errors import UnavailableError
from citewell.models.scheduler import Scheduler


@pytest.fixture
def scheduler():
    scheduler = Scheduler(threads=1)
    yield scheduler
    scheduler.close()


@asynccontextmanager
async def held(scheduler):
    """Keeps the only thread busy, so that work queues up."""
    running, released = threading.Event(), threading.Event()
    holder = asyncio.create_task(scheduler.map(lambda _: (running.set(), released.wait()), [None]))
    await asyncio.to_thread(running.wait)
    try:
        yield
        await asyncio.sleep(0)
    finally:
        released.set()
        await holder


async def test_a_question_overtakes_waiting_ingestion(scheduler):
    order = []
    async with held(scheduler):
        ingestion = asyncio.create_task(scheduler.map(order.append, ["passage"] * 50, background=True))
        question = asyncio.create_task(scheduler.map(order.append, ["question"] * 5))
    await asyncio.gather(ingestion, question)

    assert order == ["question"] * 5 + ["passage"] * 50


async def test_a_flood_of_questions_does_not_stop_ingestion(scheduler):
    order = []
    async with held(scheduler):
        questions = asyncio.create_task(scheduler.map(order.append, ["question"] * 100))
        ingestion = asyncio.create_task(scheduler.map(order.append, ["passage"] * 3, background=True))
    await asyncio.gather(ingestion, questions)

    assert order[:60].count("passage") == 3


async def test_a_stopped_question_is_not_computed(scheduler):
    order = []
    async with held(scheduler):
        stopped = asyncio.create_task(scheduler.map(order.append, ["stopped"] * 5))
        await asyncio.sleep(0)
        stopped.cancel()
        await asyncio.wait([stopped])
    await scheduler.map(order.append, ["next"])

    assert order == ["next"]


async def test_a_failure_reaches_its_caller_and_the_thread_lives_on(scheduler):
    with pytest.raises(ValueError, match="seven"):
        await scheduler.map(int, ["seven"])

    assert await scheduler.map(int, ["7"]) == [7]


async def test_work_after_shutdown_is_refused(scheduler):
    scheduler.close()

    with pytest.raises(UnavailableError):
        await scheduler.map(int, ["7"])
