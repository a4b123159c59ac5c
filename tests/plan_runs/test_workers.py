"""A run belongs to no worker, and no finished step runs twice."""

import asyncio
from functools import partial

import pytest

from citewell.server.worker import resuming
from tests.plan_runs.steps import age_heartbeats, note
from tests.support.plans import RUNS, give, publish, read, run_plan, settled, statuses
from tests.support.processes import on, running
from tests.support.server import body, running_server
from tests.support.waiting import eventually

CHAIN = note("one"), note("two", after=["one"]), note("held", until="go", after=["two"]), note("last", after=["held"])


@pytest.fixture
async def server(config, urls, models):
    """It takes up no runs."""
    async with running_server(config, urls, models, worker=False) as server:
        yield server


@pytest.fixture
def worker_process(config, urls, log):
    return partial(running, "worker", home=config.home, wait=False, DRAIN_SECONDS=1, TOOLS=config.tools, **on(urls))


async def test_a_stalled_workers_steps_go_on_elsewhere_but_its_risky_call_is_only_reported(
    server, admin, log, config, urls, models, monkeypatch
):
    async def silent(run_ids):
        return set(run_ids)

    await publish(admin, "chain", *CHAIN)
    await publish(admin, "risky", note("pay", tool="pay", until="go"))
    async with running_server(config, urls, models, worker=False) as stalled:
        monkeypatch.setattr(stalled.backend.records, "beat", silent)
        async with resuming(stalled.backend):
            run, risky = await run_plan(admin, "chain", wait=False), await run_plan(admin, "risky")
            body(await give(admin, risky))
            await asyncio.gather(log.has_begun("held"), log.has_begun("pay"))
        await age_heartbeats(server)
        async with resuming(server.backend):
            await eventually(lambda: log.names("began").count("held") == 2)
            assert "whether it finished is not known" in (await settled(admin, risky))["error"]
            # The stalled worker now finishes both of its steps, too late.
            log.add("go")
            await eventually(lambda: "pay" in log.names("did"))
            assert (await settled(admin, run))["status"] == "completed"
            assert (await read(admin, risky))["status"] == "failed"
            body(await admin.post(f"{RUNS}/{risky['id']}/retry"))
            assert (await settled(admin, risky))["pending"][0]["kind"] == "confirmation"
    assert sorted(log.names("began")) == ["held", "held", "last", "one", "pay", "two"]


@pytest.mark.slow
async def test_a_worker_killed_mid_run_leaves_each_step_done_once(server, admin, log, worker_process):
    await publish(admin, "chain", *CHAIN)
    run = await run_plan(admin, "chain", wait=False)
    async with worker_process() as worker:
        await log.has_begun("held")
        await worker.kill()
    assert statuses(await read(admin, run)) == {
        "one": "completed",
        "two": "completed",
        "held": "running",
        "last": "pending",
    }
    log.add("go")
    async with resuming(server.backend):
        run = await settled(admin, run)
    assert (run["status"], [step["attempts"] for step in run["steps"]]) == ("completed", [1, 1, 2, 1])
    assert log.names("did") == ["one", "two", "held", "last"]
    assert log.names("began") == ["one", "two", "held", "held", "last"]


@pytest.mark.slow
async def test_a_worker_that_is_shut_down_hands_its_run_on(server, admin, log, worker_process):
    await publish(admin, "chain", *CHAIN)
    run = await run_plan(admin, "chain", wait=False)
    async with worker_process() as worker:
        await log.has_begun("held")
        await worker.stop()
    assert (await read(admin, run))["status"] == "running"
    log.add("go")
    # The job alone does it, with no search for silent workers.
    await server.backend.plan_engine.advance({"runId": run["id"]})
    assert (await read(admin, run))["steps"][2]["attempts"] == 2
    async with resuming(server.backend):
        assert (await settled(admin, run))["status"] == "completed"
    assert log.names("did") == ["one", "two", "held", "last"]
