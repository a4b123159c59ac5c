import asyncio
from datetime import timedelta
from uuid import UUID

import pytest
from sqlalchemy import text

from citewell.api import event_stream
from citewell.db.outages import DatabaseDownError
from citewell.models.reader import LocalReader
from citewell.runs import endings, relay
from tests.support.server import Client, body, events_of, running_server
from tests.support.waiting import eventually

LEAVE = "# Leave\n\nEvery employee gets 25 days of paid leave a year.\n"
QUESTION = "How many days of paid leave do I get?"


@pytest.fixture
async def release_reader(admin, monkeypatch):
    """Holds every run in its last stage until it is set."""
    await admin.upload("leave.md", LEAVE)
    release, read = asyncio.Event(), LocalReader.read

    async def held(*arguments, **options):
        await release.wait()
        return await read(*arguments, **options)

    monkeypatch.setattr(LocalReader, "read", held)
    return release


@pytest.fixture
async def other_replica(config, urls, models):
    async with running_server(config, urls, models, worker=False) as replica, Client(replica.url) as client:
        yield client


async def ask_and_hang_up(client):
    """The events up to the start of reading."""
    seen = []
    async with client.stream("POST", "/api/chat/stream", json={"question": QUESTION}) as response:
        async for event in events_of(response):
            seen.append(event)
            if event.data.get("stage") == "read":
                return seen
    raise AssertionError(seen)


async def follow(client, run_id, after=0):
    path, headers = f"/api/chat/runs/{run_id}/events", {"Last-Event-ID": str(after)}
    async with client.stream("GET", path, headers=headers) as response:
        return [event async for event in events_of(response)]


async def messages(client, meta):
    return body(await client.get(f"/api/chat/conversations/{meta.data['conversationId']}/messages"))["items"]


async def test_a_stream_numbers_its_events_and_ends_in_the_whole_answer(admin, guest):
    await admin.upload("leave.md", LEAVE)

    events = await guest.ask_streaming(QUESTION)

    assert [event.id for event in events] == list(range(1, len(events) + 1))
    assert list(dict.fromkeys(event.type for event in events)) == ["meta", "stage", "source", "token", "final"]
    done = [event.data["stage"] for event in events if event.data.get("status") == "done"]
    assert done == ["rewrite", "search", "rerank", "gate", "read"]
    final = events[-1].data
    assert "".join(event.data["text"] for event in events if event.type == "token") == final["answer"]
    assert [event.data["citation"] for event in events if event.type == "source"] == final["citations"]


@pytest.mark.parametrize("elsewhere", [False, True])
async def test_a_broken_stream_resumes_without_gap_or_repeat(guest, other_replica, release_reader, elsewhere):
    seen = await ask_and_hang_up(guest)

    client = other_replica if elsewhere else guest
    path, headers = f"/api/chat/runs/{seen[0].data['runId']}/events", {"Last-Event-ID": str(seen[-1].id)}
    async with client.stream("GET", path, headers=headers) as response:
        release_reader.set()
        seen += [event async for event in events_of(response)]

    assert [event.id for event in seen] == list(range(1, len(seen) + 1))
    assert (seen[-1].type, seen[-1].data["outcome"]) == ("final", "answered")


async def test_a_run_that_is_over_has_relayed_every_token(admin, guest, other_replica, monkeypatch):
    monkeypatch.setattr(relay, "_GATHER_SECONDS", 3600)
    await admin.upload("leave.md", LEAVE)
    events = await guest.ask_streaming(QUESTION)

    assert "token" in {event.type for event in events}
    assert await follow(other_replica, events[0].data["runId"]) == events


async def test_a_finished_run_replays_after_redis_forgot_it(server, admin, guest):
    await admin.upload("leave.md", LEAVE)
    events = await guest.ask_streaming(QUESTION)
    run_id = events[0].data["runId"]
    await eventually(lambda: server.backend.redis.xrange(f"citewell:run:{run_id}", f"0-{events[-1].id}"))
    await server.backend.redis.flushall()

    assert await follow(guest, run_id) == [event for event in events if event.type != "token"]
    assert await follow(guest, run_id, after=events[-1].id) == [events[-1]]


@pytest.mark.parametrize("elsewhere", [False, True])
async def test_a_stopped_run_ends_and_is_saved_as_stopped(guest, other_replica, release_reader, elsewhere):
    meta, *_ = await ask_and_hang_up(guest)

    body(await (other_replica if elsewhere else guest).post(f"/api/chat/runs/{meta.data['runId']}/stop"))

    assert (await follow(guest, meta.data["runId"]))[-1].data["outcome"] == "stopped"
    assert (await messages(guest, meta))[0]["answer"]["outcome"] == "stopped"


async def test_a_silent_run_sends_pings(guest, release_reader, monkeypatch):
    monkeypatch.setattr(event_stream, "PING_SECONDS", 0.05)

    async with guest.stream("POST", "/api/chat/stream", json={"question": QUESTION}) as response:
        lines = []
        async for line in response.aiter_lines():
            lines.append(line)
            if line == ": ping":
                release_reader.set()

    assert response.headers["x-accel-buffering"] == "no"
    assert lines.count("event: final") == 1


async def test_a_run_whose_server_died_ends_as_failed(server, guest):
    events = await guest.ask_streaming("Hello")
    run_id = events[0].data["runId"]
    await eventually(lambda: server.backend.redis.xrange(f"citewell:run:{run_id}", f"0-{events[-1].id}"))
    await server.backend.redis.flushall()
    async with server.backend.database.begin() as session:
        await session.execute(text("DELETE FROM run_events"))
        as_left = "UPDATE runs SET status = 'running', result = NULL, heartbeat_at = now() - interval '1 hour'"
        await session.execute(text(f"{as_left} WHERE id = :id"), {"id": UUID(run_id)})

    error, final = await follow(guest, run_id, after=2)

    assert (error.type, final.type, final.data["outcome"]) == ("error", "final", "failed")
    assert "Ask again" in (await messages(guest, events[0]))[0]["answer"]["answer"]


async def test_an_answer_finished_during_a_database_outage_is_delivered_and_saved_later(
    server, guest, release_reader, databases, database_url, monkeypatch
):
    may_save, finish = asyncio.Event(), server.backend.records.finish

    async def late(*arguments):
        if not may_save.is_set():
            raise DatabaseDownError
        await finish(*arguments)

    async def shown():
        return (await messages(guest, meta))[0]["answer"]

    monkeypatch.setattr(server.backend.records, "finish", late)
    async with guest.stream("POST", "/api/chat/stream", json={"question": QUESTION}) as response:
        events = events_of(response)
        meta = await anext(events)
        while (await anext(events)).data.get("stage") != "read":
            pass
        async with databases.outage(database_url):
            release_reader.set()
            *_, final = [event async for event in events]

    assert (final.data["outcome"], "could not be saved yet" in final.data["notice"]) == ("answered", True)
    # After a long outage, a reader may come before the run's next heartbeat.
    monkeypatch.setattr(endings, "ABANDONED_AFTER", timedelta(0))
    assert (await eventually(shown))["outcome"] == "failed"
    may_save.set()

    async def saved():
        return (answer := await shown())["outcome"] == "answered" and answer

    answer = await eventually(saved)
    assert (answer["answer"], answer["notice"]) == (final.data["answer"], None)
    assert "error" not in [event.type for event in await follow(guest, meta.data["runId"])]
