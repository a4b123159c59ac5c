import asyncio
from dataclasses import replace

import pytest

from citewell.server import http
from citewell.server.drain import drain
from tests.replicas.streams import LEAVE, asking, held, is_closed, outcome_of, until_token
from tests.support.chat_server import Say
from tests.support.server import body
from tests.support.waiting import eventually


def with_limit(backend, seconds):
    return replace(backend, config=backend.config.model_copy(update={"drain_seconds": seconds}))


async def test_a_drain_closes_the_port_and_lets_an_answer_finish(server, admin, chat_server, monkeypatch):
    monkeypatch.setattr(http, "_NOTICE_SECONDS", 0)
    await admin.upload(*LEAVE)
    reply, release = held()
    chat_server.script(reply)
    async with asking(admin) as (_, events):
        draining = asyncio.create_task(drain(with_limit(server.backend, 600), server.web))
        await eventually(lambda: is_closed(server.url))
        assert not draining.done()
        release.set()
        assert await outcome_of(events) == "answered"
    await draining


async def test_a_drain_finishes_the_job_in_hand_and_takes_no_other(server, guest):
    backend, begun, release = server.backend, [], asyncio.Event()

    async def handle(job):
        begun.append(job["number"])
        await release.wait()

    async with backend.database.begin() as session:
        await backend.queue.enqueue_all(session, "test", [{"number": 1}, {"number": 2}], heavy=True)
    runner = asyncio.create_task(backend.queue.run({"test": handle}))
    await eventually(lambda: begun)
    draining = asyncio.create_task(drain(with_limit(backend, 600)))
    await asyncio.sleep(0)
    assert ((await guest.get("/api/health")).status_code, draining.done()) == (503, False)
    release.set()
    await draining
    runner.cancel()
    await asyncio.wait([runner])
    assert len(begun) == 1

    runner = asyncio.create_task(backend.queue.run({"test": handle}))
    await eventually(lambda: len(begun) > 1)
    runner.cancel()
    await asyncio.wait([runner])
    assert sorted(begun) == [1, 2]


@pytest.mark.slow
async def test_an_answer_that_outlasts_the_drain_is_saved_as_stopped(server, admin, chat_server):
    await admin.upload(*LEAVE)
    chat_server.script(Say("Employees get ", hang=True))
    async with asking(admin) as (_, events):
        await until_token(events)
        await drain(with_limit(server.backend, 0))
        assert await outcome_of(events) == "stopped"
    (conversation,) = body(await admin.get("/api/chat/conversations"))["items"]
    (message,) = body(await admin.get(f"/api/chat/conversations/{conversation['id']}/messages"))["items"]
    assert (message["answer"]["outcome"], message["answer"]["answer"][:9]) == ("stopped", "Employees")
