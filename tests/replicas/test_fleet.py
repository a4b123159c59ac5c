"""Replicas that share only PostgreSQL, Redis and S3."""

import asyncio
import signal
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest
from redis.asyncio import Redis

from tests.approvals.steps import answer, ending, open_tools, refund, waiting
from tests.replicas.fleet import MAX_ANSWERS, running_fleet
from tests.replicas.streams import ANSWER, LEAVE, QUESTION, asking, held, is_closed, outcome_of, until_token
from tests.support.chat_server import Say
from tests.support.processes import citewell
from tests.support.server import DOCUMENTS, Client, body, events_of
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

SETTINGS = "/api/admin/settings"


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    log = tmp_path_factory.mktemp("orders") / "orders.log"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ORDER_LOG", str(log))
        yield log


@pytest.fixture(scope="module")
async def whole_fleet(services, databases, orders, tmp_path_factory):
    async with Redis.from_url(services.redis_url) as redis:
        await redis.flushall()
    async with (
        databases.fresh() as database_url,
        running_fleet(replace(services, database_url=database_url), tmp_path_factory.mktemp("fleet")) as fleet,
    ):
        body(await fleet.front.patch(SETTINGS, json={"timeBudgetSeconds": 600}))
        await fleet.front.upload(*LEAVE)
        yield fleet


@pytest.fixture
async def fleet(whole_fleet):
    """With whatever an earlier test has stopped started again."""
    ended = [each for each in (*whole_fleet.replicas, *whole_fleet.workers) if each.status is not None]
    for process in ended:
        process.start()
    await asyncio.gather(*(process.ready() for process in ended))
    whole_fleet.model.replies["answer"] = ANSWER
    return whole_fleet


async def test_a_file_uploaded_to_one_is_answered_from_and_opened_on_the_other(fleet):
    text = "The canteen opens at seven in the morning."
    document = await fleet.one.upload("canteen.md", text)
    fleet.model.script("The canteen opens at seven in the morning [1].")
    reply = await fleet.other.ask("When does the canteen open?")
    assert (reply["outcome"], reply["citations"][0]["documentId"]) == ("answered", document["id"])
    assert fleet.model.asked()[-1].headers["authorization"] == "Bearer sk-saved-by-the-first-replica"
    assert (await fleet.other.get(f"/api/documents/{document['id']}/download")).text == text


async def test_a_stream_resumes_on_the_other_with_no_gap_or_repeat(fleet):
    fleet.model.script(Say(f"{ANSWER} " * 12, pause=0.03))
    async with asking(fleet.one) as (run_id, events):
        before = await until_token(events)
    path, since = f"/api/chat/runs/{run_id}/events", {"Last-Event-ID": str(before[-1].id)}
    async with fleet.other.stream("GET", path, headers=since) as response:
        seen = [*before, *[event async for event in events_of(response)]]
    assert [event.id for event in seen] == list(range(2, len(seen) + 2))
    streamed = "".join(event.data["text"] for event in seen if event.type == "token")
    assert (streamed.count("25 days"), seen[-1].data["outcome"]) == (12, "answered")


async def test_a_stop_on_the_other_ends_the_answer_and_the_models_call(fleet):
    fleet.model.script(Say("Employees get ", hang=True))
    async with asking(fleet.one) as (run_id, events):
        await until_token(events)
        body(await fleet.other.post(f"/api/chat/runs/{run_id}/stop"))
        assert await outcome_of(events) == "stopped"
    await eventually(fleet.model.asked()[-1].closed.is_set)


async def test_an_approval_on_the_other_lets_a_worker_make_the_call_once(fleet, orders):
    await open_tools(fleet.other)
    paused = await waiting(fleet.one, fleet.model, refund())
    assert not orders.exists()
    body(await answer(fleet.other, paused))
    assert (await ending(fleet.one, paused))["outcome"] == "answered"
    assert orders.read_text() == "refund AB-1234 20\n"


async def test_a_setting_holds_at_once_on_the_other(fleet):
    async with Client(fleet.replicas[1].url) as guest:
        for is_open, status in [(False, 401), (True, 200)]:
            body(await fleet.one.patch(SETTINGS, json={"guestAccess": is_open}))
            assert (await guest.post("/api/search", json={"query": "leave"})).status_code == status


async def test_a_sign_in_and_a_sign_out_hold_on_both(fleet):
    async with Client(fleet.replicas[0].url) as here, Client(fleet.replicas[1].url) as there:
        await here.sign_in()
        there.headers["Authorization"] = here.headers["Authorization"]
        assert [(await each.get(SETTINGS)).status_code for each in (here, there)] == [200, 200]
        body(await there.post("/api/auth/logout"))
        assert [(await each.get(SETTINGS)).status_code for each in (here, there)] == [401, 401]


async def test_overload_is_refused_through_nginx_and_passes(fleet):
    fleet.model.replies["answer"], release = held()
    async with AsyncExitStack() as stack:
        full = [await stack.enter_async_context(asking(each)) for each in [fleet.one, fleet.other] * MAX_ANSWERS]
        refused = await asyncio.gather(*(fleet.front.post("/api/chat", json={"question": QUESTION}) for _ in range(20)))
        assert {(each.status_code, each.headers["Retry-After"].isdigit()) for each in refused} == {(503, True)}
        body(await fleet.front.get("/api/health"))
        release.set()
        assert {await outcome_of(events) for _, events in full} == {"answered"}
    assert (await fleet.front.ask(QUESTION))["outcome"] == "answered"


async def test_a_process_with_another_secret_key_or_store_does_not_start(fleet, tmp_path):
    own = {name: value for name, value in fleet.variables.items() if name not in {"SECRET_KEY", "FILES_URL"}}
    result = await asyncio.to_thread(citewell, "worker", home=tmp_path, **own)
    assert (result.returncode, "same CITEWELL_SECRET_KEY and CITEWELL_FILES_URL" in result.stderr) == (1, True)


async def test_a_replica_that_is_terminated_finishes_its_stream_and_fails_no_request(fleet):
    leaving, statuses = fleet.replicas[0], Counter()
    reply, release = held()
    fleet.model.script(reply, reply)

    async def keep_searching():
        while leaving.status is None:
            statuses[(await fleet.front.post("/api/search", json={"query": "leave"})).status_code] += 1

    async def is_unready():
        return (await fleet.one.get("/api/health")).status_code == 503

    async with AsyncExitStack() as stack:
        # nginx takes turns, so each replica gets one.
        streams = [await stack.enter_async_context(asking(fleet.front)) for _ in range(2)]
        traffic = asyncio.gather(keep_searching(), keep_searching())
        await eventually(statuses.total)
        leaving.signal(signal.SIGTERM)
        await eventually(is_unready)
        await eventually(lambda: is_closed(leaving.url))
        served = statuses.total()
        await eventually(lambda: statuses.total() > served + 10)
        assert leaving.status is None
        release.set()
        assert [await outcome_of(events) for _, events in streams] == ["answered"] * 2
    assert await leaving.ended() == 0
    await traffic
    assert set(statuses) == {200}


@pytest.mark.parametrize("signals", [[signal.SIGTERM, signal.SIGTERM], [signal.SIGINT]], ids=["twice", "ctrl-c"])
async def test_an_impatient_stop_does_not_wait_for_the_drain(fleet, signals):
    leaving = fleet.replicas[0]
    fleet.model.script(Say("Employees get ", hang=True))
    async with asking(fleet.one) as (_, events):
        await until_token(events)
        for number in signals:
            leaving.signal(number)
            await eventually(lambda: is_closed(leaving.url))
        assert await outcome_of(events) == "stopped"
    assert await leaving.ended() == 0


async def test_workers_that_are_terminated_lose_no_document(fleet):
    async def statuses():
        page = body(await fleet.front.get(DOCUMENTS, params={"collection": "Bulk", "limit": 100}))
        return Counter(document["status"] for document in page["items"])

    async def has(status, count):
        return (await statuses())[status] >= count

    assert [await worker.stop() for worker in fleet.workers] == [0, 0]
    texts = ["\n\n".join(f"# Rule {n}.{part}\n\nForm {n}-{part} is filed." for part in range(8)) for n in range(24)]
    sent = [body(await fleet.front.send_file(f"{n}.md", text, "Bulk")) for n, text in enumerate(texts)]
    # `--no-worker` has read none.
    assert await statuses() == {"queued": 24}

    first, second = fleet.workers
    first.start()
    await first.ready()
    await eventually(lambda: has("processing", 1))
    assert await first.stop() == 0
    assert set(await statuses()) == {"ready", "queued"}

    second.start()
    await eventually(lambda: has("ready", 24), timeout=300)
    for number, document in enumerate(sent):
        kept = "\n".join(chunk["text"] for chunk in await fleet.front.chunks(document["id"]))
        assert [kept.count(f"Form {number}-{part} ") for part in range(8)] == [1] * 8
