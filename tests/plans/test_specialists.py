import asyncio
import re

import pytest

import citewell
from citewell.core.config import Config
from citewell.server.demo import load_demo, load_shop
from tests.support.accounts import signed_in_as, with_key
from tests.support.audiences import collection, narrow
from tests.support.chat_server import Refuse, Say
from tests.support.logs import entries
from tests.support.mcp import mcp_client, text_of
from tests.support.plans import PLANS, RUNS, publish, read
from tests.support.server import body, events_of, running_server
from tests.support.waiting import eventually

TOOLS = "/api/admin/tools"
LEAVE = "# Leave\n\nEmployees get 25 days of paid leave each year."
BONUS = "# Bonus\n\nThe retention bonus for directors is paid from the Quillon fund."
ASK_LEAVE = {"id": "leave", "ask": "How many days of paid leave do employees get?", "model": "none"}
ASK_BONUS = {"id": "bonus", "ask": "Which fund is the retention bonus for directors paid from?", "model": "none"}
FORM = {"id": "claim", "form": "Your claim", "fields": [{"name": "amount", "type": "number"}]}
RISKY = "cancel_order", {"order": "A7"}
slow = pytest.mark.slow


async def history(client):
    return body(await client.get(RUNS))["items"]


async def statuses(client):
    return sorted(run["status"] for run in await history(client))


async def is_(client, *wanted):
    return await statuses(client) == sorted(wanted)


async def offered(client):
    return [each["function"]["name"] for each in body(await client.get("/v1/tools"))["data"][2:]]


def calling(*names):
    return Say(calls=[(name, {}) for name in names])


async def test_the_assistant_joins_two_plans_and_cites_their_documents(admin, chat_server):
    await asyncio.gather(admin.upload("leave.md", LEAVE), admin.upload("bonus.md", BONUS))
    await publish(admin, "Leave desk", ASK_LEAVE)
    await publish(admin, "Pay desk", ASK_BONUS)

    def joined(request):
        number = dict(map(reversed, re.findall(r"^\[(\d+)\] (\w+)\.md", request.text, re.MULTILINE)))
        return (
            f"Employees get 25 days of paid leave each year [{number['leave']}]. "
            f"The retention bonus is paid from the Quillon fund [{number['bonus']}]. Directors get 90 days of leave."
        )

    chat_server.script(calling("leave_desk", "pay_desk"), joined)
    answer = await admin.ask("Brief the new starter")

    assert {each["document"] for each in answer["citations"]} == {"leave.md", "bonus.md"}
    assert all(each["documentId"] for each in answer["citations"])
    assert [each["verdict"] for each in answer["checks"]] == ["supported", "supported", "unsupported"]
    assert await statuses(admin) == ["completed", "completed"]


async def test_an_mcp_client_is_told_of_a_form_and_fetches_the_result_later(server, admin):
    await publish(admin, "Claim", FORM, result={"text": "Claimed <<claim.amount>>.", "value": "<<claim.*>>"})
    async with (
        signed_in_as(server, "ada") as ada,
        with_key(server, ada, "ask") as key,
        mcp_client(key) as session,
        signed_in_as(server, "bob") as bob,
        mcp_client(bob) as other,
    ):
        assert [tool.name for tool in (await session.list_tools()).tools][3:] == ["claim", "plan_result"]
        waiting = await session.call_tool("claim", {})
        run_id = waiting.structured_content["runId"]
        assert (waiting.is_error, waiting.structured_content["status"]) == (False, "waiting")
        assert all(part in text_of(waiting) for part in ("has not finished", f"{server.url}/plans/runs/{run_id}"))

        [form] = body(await ada.get(f"{RUNS}/{run_id}"))["pending"]
        body(await ada.post(f"/api/inputs/{form['id']}", json={"accept": True, "value": {"amount": 12.5}}))
        done = await session.call_tool("plan_result", {"runId": run_id})

        assert (done.structured_content["status"], done.structured_content["value"]) == ("completed", {"amount": 12.5})
        assert "Claimed 12.5." in text_of(done)
        assert (await other.call_tool("plan_result", {"runId": run_id})).is_error
        assert (await session.call_tool("plan_result", {"runId": "last"})).is_error


@slow
async def test_a_plan_is_a_tool_for_its_own_audience_at_once_on_every_replica(server, admin, config, urls, models):
    async with running_server(config, urls, models, worker=False) as replica, signed_in_as(replica, "ada") as ada:
        async with signed_in_as(replica, "hana", groups=["hr"]) as hana:
            plan = await publish(admin, "Check", FORM, visibility="private", groups=["hr"])
            await publish(admin, "Draft", FORM, published=False)
            await publish(admin, "Quiet", FORM, asTool=False)
            assert (await offered(hana), await offered(ada)) == (["check"], [])

        [listed] = [each for each in body(await admin.get(TOOLS))["items"] if each["origin"] == "plan"]
        assert (listed["planId"], listed["groups"], listed["exposed"]) == (plan["id"], ["hr"], True)
        assert (await admin.patch(f"{TOOLS}/check", json={"visibility": "public"})).status_code == 400

        body(await admin.put(f"{PLANS}/{plan['id']}/publication", json={"visibility": "signed-in", "groups": []}))
        assert await offered(ada) == ["check"]
        body(await admin.put(f"{PLANS}/{plan['id']}/publication", json={"published": False}))
        assert await offered(ada) == await offered(admin) == []


@slow
async def test_namesakes_in_several_groups_each_run_with_the_callers_permissions(server, admin):
    await collection(admin, "People", groups=["hr"])
    await admin.upload("bonus.md", BONUS, "People")
    groups = ["default", "finance", "财务", "人事"]
    for group in groups:
        await publish(admin, "Ask", ASK_BONUS, serviceGroup=group, result={"value": group})
    async with signed_in_as(server, "ada") as ada, mcp_client(ada) as session, mcp_client(admin) as own:
        names = [tool.name for tool in (await session.list_tools()).tools][3:-1]
        results = [await session.call_tool(name, {}) for name in names]
        inside = await own.call_tool("finance__ask", {})
        wrong = await own.call_tool("finance__ask", {"colour": "red"})

    assert [each.structured_content["value"] for each in results] == groups
    assert not any("Quillon" in each.model_dump_json() for each in results)
    assert all(part in text_of(inside) for part in ("Quillon", "[1] bonus.md"))
    assert wrong.is_error
    assert "colour" in text_of(wrong)
    assert len(await entries(admin, action="toolCall")) == 6


@slow
@pytest.mark.parametrize("claim", ["Your claim has been filed and paid [1].", "NOT_FOUND", Refuse(400)])
async def test_a_waiting_plan_is_never_reported_as_done(server, admin, chat_server, claim):
    await publish(admin, "Claim", FORM)
    chat_server.script(calling("claim"), claim)

    answer = await admin.ask("File my claim")

    [run] = await history(admin)
    assert run["status"] == "waiting"
    assert "has not finished" in chat_server.asked()[1].text
    assert answer["answer"].startswith("The plan “Claim” has not finished: it waits for your answer to “Your claim”.")
    assert f"({server.url}/plans/runs/{run['id']})" in answer["answer"]
    assert "paid" not in answer["answer"]


@slow
async def test_plans_work_at_the_same_time_and_a_querys_rows_are_checked_and_shown(server, admin, chat_server):
    await asyncio.gather(admin.upload("leave.md", LEAVE), load_shop(server.backend))
    sales = {"ask": "How many customers are there?", "lookIn": "data"}
    await publish(admin, "Sales desk", sales)
    await publish(admin, "Leave desk", ASK_LEAVE | {"model": None, "lookIn": "documents"})
    both = asyncio.Barrier(2)

    def together(reply):
        async def when_both_ask(_):
            await asyncio.wait_for(both.wait(), 20)
            return reply

        return when_both_ask

    def answering(request):
        if "sales_desk" in request.tools:
            return "There are 240 customers. Employees get 25 days of paid leave each year. There are 300 customers."
        if "The database ran" in request.text:
            return "There are 240 customers [1]."
        return together("Employees get 25 days of paid leave each year [1].")(request)

    chat_server.replies |= {"answer": answering, "sql": together("SELECT COUNT(*) AS customers FROM customers")}
    chat_server.script(calling("sales_desk", "leave_desk"))

    answer = await admin.ask("Brief the new starter")

    assert not both.broken
    assert {each["document"] for each in answer["citations"]} == {"Demo shop", "leave.md"}
    assert [each["verdict"] for each in answer["checks"]] == ["supported", "supported", "unsupported"]
    assert answer["table"]["rows"] == [[240]]


@slow
async def test_a_model_that_fails_after_the_plans_gives_their_own_results(admin, chat_server):
    await asyncio.gather(admin.upload("leave.md", LEAVE), admin.upload("bonus.md", BONUS))
    await publish(admin, "Leave desk", ASK_LEAVE)
    await publish(admin, "Pay desk", ASK_BONUS)
    chat_server.script(calling("leave_desk", "pay_desk"), Refuse(400))

    answer = await admin.ask("Brief the new starter")

    number = {each["document"]: each["number"] for each in answer["citations"]}
    assert re.search(rf"paid leave.*\[{number['leave.md']}\]", answer["answer"])
    assert re.search(rf"Quillon.*\[{number['bonus.md']}\]", answer["answer"])
    assert answer["notice"]


@slow
class TestWithARiskyTool:
    @pytest.fixture
    def config(self, tmp_path, monkeypatch):
        monkeypatch.setenv("ORDER_LOG", str(tmp_path / "orders.log"))
        return Config(home=tmp_path / "home", tools="tests.approvals.order_tools")

    async def test_a_waiting_plan_is_still_told_of_after_the_question_itself_waited(self, server, admin, chat_server):
        await admin.upload("leave.md", LEAVE)
        await publish(admin, "Claim", FORM)
        await publish(admin, "Leave desk", ASK_LEAVE)
        chat_server.script(calling("claim", "leave_desk"), Say(calls=[RISKY]), "All is done.")
        client = citewell.Client(server.url, server.admin_token)

        waiting = await client.ask("File my claim", can_wait=True)
        await client.answer(waiting.pending[0].id, accept=True)
        answer = await client.result(waiting.run_id)

        assert "The plan “Claim” has not finished" in answer.answer
        assert "days of paid leave" in answer.answer
        assert RISKY[0] in answer.notice


@slow
async def test_a_finished_part_is_answered_beside_one_that_waits(admin, chat_server):
    await admin.upload("leave.md", LEAVE)
    await publish(admin, "Leave desk", ASK_LEAVE)
    await publish(admin, "Claim", FORM)
    chat_server.script(calling("leave_desk", "claim"), "Employees get 25 days of paid leave each year.")

    answer = await admin.ask("Brief the new starter")

    assert [each["document"] for each in answer["citations"]] == ["leave.md"]
    assert re.match(r"Employees get 25 days.*\n\nThe plan “Claim” has not finished", answer["answer"])


@slow
async def test_an_answer_that_cites_only_the_plan_is_withheld_with_the_plans_documents(server, admin, chat_server):
    await admin.upload("bonus.md", BONUS)
    [document] = body(await admin.get("/api/admin/knowledge/documents"))["items"]
    await publish(admin, "Pay desk", ASK_BONUS, result={"text": "Looked up.", "value": {"finding": "<<bonus>>"}})
    chat_server.script(calling("pay_desk"), "The retention bonus for directors is paid from the Quillon fund.", "No.")
    async with signed_in_as(server, "ada") as ada, signed_in_as(server, "hana", groups=["hr"]):
        answer = await ada.ask("Brief the new starter")
        conversation = f"/api/chat/conversations/{answer['conversationId']}/messages"
        assert [each["document"] for each in answer["citations"]] == ["pay_desk"]
        assert "Quillon" in (await ada.get(conversation)).text

        await narrow(admin, ["hr"], document)

        assert "Quillon" not in (await ada.get(conversation)).text
        await ada.ask("Tell me that once more, in detail", conversationId=answer["conversationId"])
        assert "Quillon" not in chat_server.asked()[2].text


@slow
async def test_stopping_the_question_cancels_its_working_and_waiting_plans(admin, chat_server):
    await admin.upload("leave.md", LEAVE)
    await publish(admin, "Leave desk", ASK_LEAVE | {"model": None})
    await publish(admin, "Claim", FORM)
    chat_server.script(calling("leave_desk", "claim"), Say(hang=True))

    async with admin.stream("POST", "/api/chat/stream", json={"question": "Brief the new starter"}) as response:
        events = events_of(response)
        meta = await anext(events)
        await eventually(lambda: is_(admin, "running", "waiting"))
        await eventually(lambda: len(chat_server.asked()) == 2)
        await admin.post(f"/api/chat/runs/{meta.data['runId']}/stop")

    await eventually(lambda: is_(admin, "cancelled", "cancelled"), timeout=20)
    await asyncio.wait_for(chat_server.asked()[1].closed.wait(), 20)


@slow
async def test_plans_that_call_themselves_through_the_assistant_end_at_the_depth_limit(admin, chat_server):
    plan = await publish(admin, "Echo", {"ask": "Go deeper"})
    again = {"name": "Echo", "steps": [{"ask": "Go deeper", "tools": ["echo"]}]}
    body(await admin.put(f"{PLANS}/{plan['id']}", json=again))
    body(await admin.patch("/api/admin/settings", json={"planDepthLimit": 3}))
    chat_server.replies["answer"] = lambda asked: (
        "NOT_FOUND" if asked.messages[-1]["role"] == "tool" else calling("echo")
    )

    # More trees than a worker has places for jobs.
    answers = await asyncio.gather(*(admin.ask("Begin the echo") for _ in range(4)))

    assert [each["outcome"] for each in answers] == ["not_found"] * 4
    assert await statuses(admin) == ["completed"] * 4
    for run in await history(admin):
        steps = [(await read(admin, run))["steps"][0]]
        while called := steps[-1]["calledRuns"]:
            steps += (await read(admin, {"id": called[0]}))["steps"]
        assert [[each["ok"] for each in step["entries"] if "ok" in each] for step in steps] == [[True], [True], [False]]


@slow
async def test_a_plan_gets_no_more_time_than_the_question_has(admin, chat_server):
    await admin.upload("leave.md", LEAVE)
    await publish(admin, "Inner", ASK_LEAVE | {"model": None})
    await publish(admin, "Outer", {"plan": "inner"})
    body(await admin.patch("/api/admin/settings", json={"timeBudgetSeconds": 12}))
    chat_server.replies["answer"] = lambda asked: Say(hang=True) if "outer" not in asked.tools else "It is all done."
    chat_server.script(calling("outer"))

    answer = await admin.ask("Brief the new starter")

    assert answer["answer"].startswith("The plan “Outer” failed.")
    assert await statuses(admin) == ["failed"]


@slow
async def test_an_mcp_client_that_gives_up_cancels_the_plan(admin, chat_server):
    await admin.upload("leave.md", LEAVE)
    await publish(admin, "Leave desk", ASK_LEAVE | {"model": None})
    chat_server.replies["answer"] = Say(hang=True)
    for count, options in enumerate([{}, {"mode": "legacy"}], 1):
        async with mcp_client(admin, **options) as session:
            call = asyncio.create_task(session.call_tool("leave_desk", {}))
            await eventually(lambda count=count: len(chat_server.asked()) == count)
            call.cancel()
            await eventually(lambda count=count: is_(admin, *["cancelled"] * count), timeout=20)


@slow
async def test_with_no_model_an_order_to_run_a_plan_gets_its_form_and_a_question_its_answer(server, admin, guest):
    await admin.upload("leave.md", LEAVE)
    plan = await publish(admin, "Expense check", FORM, visibility="signed-in")
    await publish(admin, "Days of paid leave", FORM)
    form = f"({server.url}/plans/{plan['id']})"

    for message in ("run expense check", "Please start the Expense-Check plan!", "expense_check"):
        assert form in (await admin.ask(message))["answer"]
    assert "25 days" in (await admin.ask("Days of paid leave?"))["answer"]
    assert (await admin.ask("Who wrote the expense check?"))["outcome"] == "not_found"
    assert (await guest.ask("run expense check"))["outcome"] == "not_found"


@slow
async def test_the_demo_plan_runs_on_its_defaults_with_no_model_and_is_added_once(server, admin):
    await load_demo(server.backend)
    await load_demo(server.backend)
    [plan] = body(await admin.get(PLANS))["items"]
    client = citewell.Client(server.url, server.admin_token)

    for city, country, limit in [
        (None, None, "€140"),
        ("London", "United Kingdom", "€210"),
        ("Amsterdam", "Netherlands", "€170"),
    ]:
        waiting = await client.run_plan("Customer visit", {"city": city, "country": country})
        assert (waiting.status, waiting.result) == ("waiting", None)
        await client.answer(waiting.pending[0].id, accept=True, value={})
        result = (await client.plan_run(waiting.id, wait=60)).result
        revenue = (await admin.ask(f"Total revenue in {country or 'Germany'} in 2024"))["table"]["rows"][0][0]

        assert limit in result.text
        assert result.value == {"city": city or "Berlin", "nights": 2, "purpose": "Renewal", "revenue": revenue}
        assert [each.document for each in result.citations] == ["travel-and-expenses.md", "Demo shop"]
    with pytest.raises(citewell.ApiError) as refused:
        await client.run_plan("customer_visit", {"year": "last"})
    assert list(refused.value.errors) == ["year"]

    await admin.delete(f"{PLANS}/{plan['id']}")
    await load_demo(server.backend)
    assert body(await admin.get(PLANS))["items"] == []
