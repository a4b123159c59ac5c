"""Plans of tools, forms, questions and other plans, with no chat model."""

import asyncio
from datetime import timedelta
from uuid import uuid4

import pytest
from sqlalchemy import func, select, update

from citewell.console.retention import prune
from citewell.db.log_tables import RunFigures
from citewell.db.run_tables import Conversation, RunInput
from tests.approvals.steps import change_settings
from tests.plan_runs.steps import form, note
from tests.support.accounts import signed_in_as
from tests.support.plans import PLANS, RUNS, followed, give, publish, read, run_plan, settled, statuses
from tests.support.server import COLLECTIONS, body
from tests.support.waiting import eventually

LEAVE = "leave.md", "Employees get 25 days of annual leave each year."


async def test_steps_run_side_by_side_and_a_form_is_checked_before_the_rest_goes_on(server, admin, log):
    fields = {"name": "verdict", "type": "choice", "choices": ["pay", "hold"]}, {"name": "sum", "type": "number"}
    await publish(admin, "inner", form("decide", *fields), result={"value": "<<decide.*>>"})
    await publish(
        admin,
        "outer",
        note("a", name="<<who>>", until="began b"),
        note("b", until="began Ann"),
        {"id": "sub", "plan": "inner"},
        note("last", name="<<a.name>> <<sub.verdict>>"),
        result={"value": {"sum": "<<sub.sum>>", "length": "<<a.length>>"}},
    )
    run = await run_plan(admin, "outer", {"who": "Ann"})
    assert statuses(run) == {"a": "completed", "b": "completed", "sub": "waiting", "last": "pending"}
    assert (run["status"], run["result"]) == ("waiting", None)
    assert list(run["pending"][0]["fields"]["properties"]) == ["verdict", "sum"]
    assert body(await admin.get("/api/inputs"))["items"][0]["planRunId"] == run["id"]

    refused = await give(admin, run, {"sum": "much"})
    assert (refused.status_code, set(refused.json()["errors"])) == (400, {"verdict", "sum"})
    body(await give(admin, run, {"verdict": "Pay", "sum": "1,250.50"}))
    events = await followed(admin, run, after=7)
    run = events[-1].data["run"]
    assert [event.type for event in events].count("final") == 1
    assert [event.id for event in events] == list(range(8, 8 + len(events)))
    assert (run["status"], run["result"]["value"]) == ("completed", {"sum": 1250.5, "length": 3})
    assert [entry["type"] for entry in run["steps"][3]["entries"]] == ["tool-call", "tool-result"]
    assert sorted(log.names("began")) == ["Ann", "Ann pay", "b"]
    assert [each["id"] for each in body(await admin.get(RUNS))["items"]] == [run["id"]]
    assert body(await admin.get("/api/chat/conversations"))["total"] == 0
    async with server.backend.database.session() as session:
        assert (await session.scalars(select(RunFigures.outcome))).all() == ["answered"]


@pytest.mark.slow
async def test_a_retry_keeps_completed_steps_and_the_version_in_sub_plans_too(admin, log):
    await publish(admin, "inner", note("x"), note("y", after=["x"]))
    plan = await publish(admin, "outer", note("a"), {"id": "sub", "plan": "inner"}, note("z", after=["sub"]))
    log.add("break y")
    run = await run_plan(admin, "outer")
    assert (run["status"], statuses(run)) == ("failed", {"a": "completed", "sub": "failed", "z": "skipped"})
    assert "“y” failed. The tool failed with RuntimeError." in run["error"]
    body(await admin.put(f"{PLANS}/{plan['id']}", json={"name": "outer", "steps": [note("other")]}))
    log.path.write_text("")
    body(await admin.post(f"{RUNS}/{run['id']}/retry"))
    run = await settled(admin, run)
    assert (run["status"], run["version"], log.names("began")) == ("completed", 1, ["y", "z"])
    assert (await admin.post(f"{RUNS}/{run['id']}/retry")).status_code == 409


@pytest.mark.slow
async def test_a_risky_step_runs_only_once_confirmed_and_a_refusal_stops_what_depends_on_it(admin, log):
    await publish(admin, "p", note("pay", tool="pay"), note("then", after=["pay"]), form("aside"))
    run = await run_plan(admin, "p")
    body(await give(admin, run, "Too much", accept=False))
    run = await settled(admin, run)
    assert statuses(run) == {"pay": "failed", "then": "skipped", "aside": "cancelled"}
    assert run["error"].endswith("The reason given: Too much. pay was declined, so it did not run.")
    assert (run["pending"], log.names("began")) == ([], [])
    body(await admin.post(f"{RUNS}/{run['id']}/retry"))
    body(await give(admin, await settled(admin, run)))
    assert statuses(await settled(admin, run)) == {"pay": "completed", "then": "completed", "aside": "waiting"}
    assert log.names("began") == ["pay", "then"]


@pytest.mark.slow
async def test_cancel_reaches_the_whole_tree_and_a_deleted_run_is_gone(admin, log):
    await publish(admin, "inner", form("f"), note("slow", until="go"))
    await publish(admin, "outer", {"id": "sub", "plan": "inner"}, note("z", after=["sub"]))
    run = await run_plan(admin, "outer", wait=False)
    await log.has_begun("slow")

    async def asking():
        return (now := await read(admin, run))["pending"] and now

    run = await eventually(asking)
    assert (run["status"], run["steps"][0]["steps"][1]["entries"][0]["name"]) == ("running", "note")
    cancelled = body(await admin.post(f"{RUNS}/{run['id']}/cancel"))
    assert (cancelled["status"], statuses(cancelled["steps"][0])) == (
        "cancelled",
        {"f": "cancelled", "slow": "cancelled"},
    )
    assert (await give(admin, run, {"ok": True})).status_code == 409
    body(await admin.post(f"{RUNS}/{run['id']}/retry"))
    log.add("go")
    assert ((await settled(admin, run))["status"], log.names("did")) == ("waiting", ["slow"])
    body(await admin.delete(f"{RUNS}/{run['id']}"))
    for gone in run["id"], run["steps"][0]["runId"]:
        assert (await admin.get(f"{RUNS}/{gone}")).status_code == 404
    assert body(await admin.get(RUNS))["total"] == 0
    assert body(await admin.get("/api/inputs", params={"state": "pending"}))["total"] == 0


@pytest.mark.slow
async def test_no_more_than_six_steps_of_a_run_work_at_once(admin, log):
    await publish(admin, "wide", *(note(f"s{n}", until="go") for n in range(9)))
    run = await run_plan(admin, "wide", wait=False)
    await eventually(lambda: len(log.names("began")) >= 6)
    assert list(statuses(await read(admin, run)).values()) == ["running"] * 6 + ["pending"] * 3
    log.add("go")
    assert ((await settled(admin, run))["summary"]["completed"], len(log.names("began"))) == (9, 9)


@pytest.mark.slow
async def test_a_sub_plan_shares_the_time_budget_in_which_a_wait_does_not_count(admin, log):
    await publish(admin, "inner", note("quick"), note("slow", until="go", after=["quick"]))
    await publish(admin, "outer", form("f"), {"id": "sub", "plan": "inner", "after": ["f"]})
    await change_settings(admin, planTimeBudgetSeconds=2)
    run = await run_plan(admin, "outer")
    await asyncio.sleep(2.1)
    body(await give(admin, run, {"ok": True}))
    run = await settled(admin, run)
    assert ("used up its time" in run["error"], log.names("did")) == (True, ["quick"])
    await change_settings(admin, planDepthLimit=1)
    run = await run_plan(admin, "outer")
    body(await give(admin, run, {"ok": True}))
    assert "only 1 deep" in (await settled(admin, run))["error"]


@pytest.mark.slow
async def test_the_result_is_a_turn_of_the_callers_conversation_and_is_withheld_with_its_document(server, admin):
    await admin.upload(*LEAVE)
    search = {"id": "found", "tool": "search_knowledge", "arguments": {"query": "annual leave days"}}
    await publish(admin, "leave", {"id": "days", "ask": "How many days of <<kind>> leave do employees get?"}, search)
    await publish(admin, "sign", search, form("f", description="<<found>>"))
    async with signed_in_as(server, "ann") as ann:
        mine, foreign = [(await each.ask("Hello"))["conversationId"] for each in (ann, admin)]
        for bad in foreign, str(uuid4()):
            request = {"toolName": "leave", "parameters": {"kind": "annual"}, "conversationId": bad}
            assert (await ann.post(RUNS, json=request)).status_code == 404
        run = await run_plan(ann, "leave", {"kind": "annual"}, conversationId=mine)
        assert all("each year" in step["text"] and step["citations"] for step in run["steps"])
        messages = f"/api/chat/conversations/{mine}/messages"
        turn = body(await ann.get(messages))["items"][0]
        assert (turn["question"], turn["answer"]["answer"]) == ("leave (kind: annual)", run["result"]["text"])
        assert (await admin.get(f"{RUNS}/{run['id']}")).status_code == 404
        signing = await run_plan(ann, "sign")
        assert "25 days" in signing["pending"][0]["description"]

        collection = body(await admin.get(COLLECTIONS))["items"][0]
        body(await admin.patch(f"{COLLECTIONS}/{collection['id']}", json={"visibility": "private"}))
        for path in f"{RUNS}/{run['id']}", f"{RUNS}/{signing['id']}", messages, "/api/inputs":
            assert "each year" not in str(body(await ann.get(path)))
        assert (await run_plan(ann, "leave", {"kind": "annual"}))["summary"]["notFound"] == 2


@pytest.mark.slow
async def test_a_caller_has_only_so_many_open_runs_and_each_step_has_their_permissions_of_now(server, admin, log):
    await publish(admin, "p", form("f"), note("then", after=["f"]))
    await change_settings(admin, openPlanRunsPerCaller=2)
    async with signed_in_as(server, "ann") as ann:
        tries = await asyncio.gather(*(ann.post(RUNS, json={"toolName": "p"}) for _ in range(4)))
        assert sorted(each.status_code for each in tries) == [200, 200, 429, 429]
        run = next(each.json() for each in tries if each.is_success)
        body(await admin.patch("/api/admin/tools", json={"names": ["note"], "visibility": "private"}))
        body(await give(ann, run, {"ok": True}))
        assert ("no tool named note" in (await settled(ann, run))["error"], log.names("began")) == (True, [])
        assert (await run_plan(ann, "p"))["status"] == "waiting"


@pytest.mark.slow
async def test_retention_spares_a_waiting_run_until_its_form_has_expired(server, admin):
    await publish(admin, "p", form("f"))
    run, backend = await run_plan(admin, "p"), server.backend
    await change_settings(admin, retentionDays=1)

    async def days_pass(*changes):
        async with backend.database.begin() as session:
            for change in update(Conversation).values(updated_at=func.now() - timedelta(days=3)), *changes:
                await session.execute(change)
        await prune(backend.database, backend.settings, backend.audit)

    await days_pass(update(RunInput).values(expires_at=func.now() + timedelta(seconds=1)))

    assert "The form expired." in await eventually(lambda: _error(admin, run))
    await days_pass()
    assert (await admin.get(f"{RUNS}/{run['id']}")).status_code == 404


async def _error(client, run):
    return (await read(client, run))["error"]
