"""A waiting run belongs to no process."""

import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import func, update

from citewell.db.run_tables import Run
from tests.approvals.steps import answer, cancel, ending, follow, path_of, refund, waiting
from tests.support.chat_server import Say
from tests.support.processes import on, running
from tests.support.server import Client, body, running_server
from tests.support.shop import SHOP, add_source
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
async def server(config, urls, models):
    """It takes up no runs."""
    async with running_server(config, urls, models, worker=False) as server:
        yield server


async def test_answers_given_with_no_worker_are_taken_up_once_by_later_replicas(
    server, admin, model, done, config, urls, models, business
):
    await add_source(admin, await business.make("sqlite", *SHOP))
    model.script(Say(calls=[("query_business_data", {"question": "How many orders are there?"})]))
    model.script("SELECT count(*) AS orders FROM orders", purpose="sql")
    first = await waiting(admin, model, refund(), cancel())
    assert all(each.is_success for each in await asyncio.gather(answer(admin, first), answer(admin, first, 1)))
    stopped = await waiting(admin, model, cancel("CD-5"))
    body(await answer(admin, stopped))
    body(await admin.post(f"/api/chat/runs/{stopped.data['runId']}/stop"))
    assert (await ending(admin, stopped))["notice"] == "cancel_order did not run."
    await server.backend.redis.delete(f"citewell:run:{first.data['runId']}")
    model.script("There are 4 orders [1].")
    async with (
        running_server(config, urls, models) as second,
        running_server(config, urls, models),
        Client(second.url, server.admin_token) as elsewhere,
    ):
        here, there = await asyncio.gather(follow(admin, first, after=0), follow(elsewhere, first))
    assert sorted(done()) == ["cancel AB-1234 for admin", "refund AB-1234 20"]
    assert [event.id for event in here] == sorted({event.id for event in here})
    assert [event for event in here if event.type == "final"] == there[-1:]
    last = there[-1].data
    assert (last["table"]["rows"], last["notice"]) == ([[4]], "refund ran. cancel_order ran.")


async def test_a_call_cut_off_by_a_kill_is_reported_as_unknown_and_never_replayed(
    server, admin, model, done, config, urls, models
):
    first = await waiting(admin, model, cancel("slow"))
    body(await answer(admin, first))
    async with running("worker", home=config.home, wait=False, TOOLS=config.tools, **on(urls)) as worker:
        await eventually(done, timeout=120)
        await worker.kill()

    await server.backend.assistant.resume({"runId": first.data["runId"]})
    async with server.backend.database.begin() as session:
        await session.execute(update(Run).values(heartbeat_at=func.now() - timedelta(minutes=1)))
    last = await ending(admin, first)
    assert (last["outcome"], "whether it finished is not known" in last["notice"]) == ("failed", True)
    assert (body(await admin.get(path_of(first)))["outcome"], done()) == ("unknown", ["cancel slow for admin"])
