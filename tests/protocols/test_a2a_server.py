import asyncio
import json

import pytest
from a2a.helpers import get_data_parts
from a2a.types import CancelTaskRequest, GetTaskRequest, Part, SubscribeToTaskRequest, TaskState
from a2a.utils import errors

from tests.support.a2a import agent_at, saying, send
from tests.support.accounts import signed_in_as, with_key
from tests.support.business import business_databases
from tests.support.chat_server import Say
from tests.support.recorder import recording
from tests.support.server import Client, body, running_server
from tests.support.shop import SHOP, add_source
from tests.support.waiting import eventually

LEAVE = "# Leave\n\nEmployees get 25 days of annual leave each year."
QUESTION = "How many days of annual leave do employees get?"


def state(told):
    return TaskState.Name(told.status.state).removeprefix("TASK_STATE_").lower()


def answer_of(task):
    return get_data_parts(task.artifacts[0].parts)[0]


async def test_clients_of_both_versions_get_the_portals_sources(server, admin):
    await admin.upload("leave.md", LEAVE)
    async with signed_in_as(server, "ada") as ada:
        portal = await ada.ask(QUESTION)
        for version in ("1.0", "0.3"):
            async with with_key(server, ada, "ask") as key:
                agent = await agent_at(key, version=version)
                task = await send(agent, QUESTION)
                streaming = await agent_at(key, version=version, streaming=True)
                asked = saying(QUESTION, context_id=task.context_id)
                first, *working, artifact, last = [each async for each in streaming.send_message(asked)]

                assert (state(task), answer_of(task)["citations"]) == ("completed", portal["citations"])
                assert task.artifacts[0].parts[0].text == f"{portal['answer']}\n\nSources:\n- [1] leave.md › Leave"
                assert await agent.get_task(GetTaskRequest(id=task.id)) == task
                assert (first.task.context_id, state(last.status_update)) == (task.context_id, "completed")
                assert {state(each.status_update) for each in working} <= {"working"}
                assert artifact.artifact_update.artifact.parts[0] == task.artifacts[0].parts[0]
        assert body(await ada.get("/api/chat/conversations"))["total"] == 1


async def test_refusals_name_their_cause(server, admin, guest):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tasks/get", "params": {"id": "1"}}
    guest.cookies.set("citewell_session", server.admin_token)
    assert (await guest.post("/a2a", json=call, headers={"X-Requested-With": "fetch"})).status_code == 401
    assert (await admin.post("/a2a", content=b"{")).json()["error"]["code"] == -32700
    assert (await admin.post("/a2a", content=json.dumps(call | {"id": "\ud800"}))).status_code == 400
    agent = await agent_at(admin)
    task = await send(agent, "Hello")
    async with recording() as elsewhere:
        for attempt, error, cause in [
            (send(agent, " "), errors.InvalidParamsError, "empty"),
            (send(agent, "Hi", {"colour": 1}), errors.InvalidParamsError, "colour"),
            (send(agent, Part(url=elsewhere.url)), errors.InvalidParamsError, "not a data URL"),
            (send(agent, Part(raw=b"x", media_type="image/png")), errors.InvalidParamsError, "not a PNG"),
            (send(agent, Part(raw=b"x", media_type="application/pdf")), errors.ContentTypeNotSupportedError, "Upload"),
            (send(agent, "Hi", context_id="mine"), errors.InvalidParamsError, "contextId"),
            (send(agent, "Hi", task_id="mine"), errors.TaskNotFoundError, "does not exist"),
            (send(agent, "Hi", task_id=task.id), errors.UnsupportedOperationError, "needs no input"),
            (agent.cancel_task(CancelTaskRequest(id=task.id)), errors.TaskNotCancelableError, "ended"),
        ]:
            with pytest.raises(error, match=cause):
                await attempt
        assert not elsewhere.received

    body(await admin.patch("/api/admin/settings", json={"userQuestionsPerMinute": 1}))
    async with signed_in_as(server, "ada") as ada:
        stranger = await agent_at(ada)
        guests_run = (await guest.ask("Hello"))["runId"]
        for task_id in (task.id, guests_run):
            with pytest.raises(errors.TaskNotFoundError):
                await stranger.get_task(GetTaskRequest(id=task_id))
            with pytest.raises(errors.TaskNotFoundError):
                await stranger.cancel_task(CancelTaskRequest(id=task_id))
        with pytest.raises(errors.InvalidParamsError, match="someone else"):
            await send(stranger, "Hi", context_id=task.context_id)
        # Twice, in case a minute has just ended.
        tries = await asyncio.gather(send(stranger, "Hi"), send(stranger, "Hi"), return_exceptions=True)
        assert any("HTTP Error 429" in str(each) for each in tries)


@pytest.mark.slow
async def test_a_replica_behind_a_proxy_names_itself_and_cancels_anothers_task(
    server, admin, chat_server, urls, models
):
    chat_server.script(Say("Employees ", hang=True))
    task = await send(await agent_at(admin, polling=True), QUESTION)
    (asked,) = await eventually(chat_server.asked)
    config = server.backend.config.model_copy(update={"base_path": "/kb", "trusted_proxies": "127.0.0.1"})
    async with (
        running_server(config, urls, models, worker=False) as replica,
        Client(f"{replica.url}/kb", server.admin_token) as client,
    ):
        proxied = {"Host": "kb.example.com", "X-Forwarded-Proto": "https"}
        card = body(await client.get("/.well-known/agent-card.json", headers=proxied))
        assert {card["url"], *(each["url"] for each in card["supportedInterfaces"])} == {
            "https://kb.example.com/kb/a2a"
        }
        agent = await agent_at(client)

        assert state(await agent.get_task(GetTaskRequest(id=task.id))) == "working"
        cancelled = await agent.cancel_task(CancelTaskRequest(id=task.id))

    assert (state(cancelled), list(cancelled.artifacts)) == ("canceled", [])
    await eventually(asked.closed.is_set, timeout=15)


async def test_a_risky_call_waits_for_the_next_message_or_for_an_approver(server, admin, chat_server):
    async with recording() as desk, signed_in_as(server, "ada") as ada:
        desk.answer("/book", body=b"The room is booked.")
        body(await admin.patch("/api/admin/settings", json={"toolHosts": [desk.url]}))
        service = body(
            await admin.post("/api/admin/tool-services", json={"name": "Desk", "kind": "http", "url": desk.url})
        )
        tool = {"name": "book", "description": "Books a room.", "method": "POST", "path": "/book"}
        parameters = [{"name": "room", "type": "string", "description": "Its name.", "required": True}]
        body(
            await admin.post(f"/api/admin/tool-services/{service['id']}/tools", json=tool | {"parameters": parameters})
        )
        body(await admin.patch("/api/admin/tools/book", json={"visibility": "public"}))
        agent, streaming = await agent_at(ada), await agent_at(ada, streaming=True)

        async def book(room):
            chat_server.script(Say(calls=[("book", {"room": room})]))
            task = await send(agent, f"Book the room {room}.")
            assert (state(task), room in task.status.message.parts[0].text) == ("input_required", True)
            return task

        chat_server.replies["answer"] = "The room is booked [1]."
        task = await book("Alder")
        assert (state(await send(agent, "Perhaps", task_id=task.id)), desk.received) == ("input_required", [])
        done = await send(agent, " Yes. ", task_id=task.id)
        assert (done.id, state(done), answer_of(done)["answer"]) == (task.id, "completed", "The room is booked [1].")
        assert state(await send(agent, {"accept": False}, task_id=(await book("Birch")).id)) == "completed"
        assert state(await agent.cancel_task(CancelTaskRequest(id=(await book("Cedar")).id))) == "canceled"

        body(await admin.patch("/api/admin/tools/book", json={"risk": "high"}))
        task = await book("Douglas")
        assert state(await send(agent, "yes", task_id=task.id)) == "input_required"
        updates = streaming.subscribe(SubscribeToTaskRequest(id=task.id))
        assert state((await anext(updates)).task) == "input_required"
        (waiting,) = body(await admin.get("/api/inputs", params={"state": "pending"}))["items"]
        body(await admin.post(f"/api/inputs/{waiting['id']}", json={"accept": True}))
        *_, artifact, last = [each async for each in updates]

    assert artifact.artifact_update.artifact.parts[0].text.startswith("The room is booked [1].")
    assert state(last.status_update) == "completed"
    assert [json.loads(each.body)["room"] for each in desk.received] == ["Alder", "Douglas"]


@pytest.mark.slow
async def test_a_data_questions_choice_goes_on_under_the_same_task(request, databases, config, admin):
    async with business_databases(request, databases, config.home / "databases") as business:
        await add_source(admin, await business.make("sqlite", *SHOP), "North")
        await add_source(admin, await business.make("sqlite", *SHOP, "DELETE FROM orders WHERE id = 4"), "South")
        agent, count = await agent_at(admin), "How many orders are there?"
        task = await send(agent, count)
        assert (state(task), "2. **South**" in task.status.message.parts[0].text) == ("input_required", True)
        assert state(await send(agent, "East", task_id=task.id)) == "input_required"

        done = await send(agent, "south", task_id=task.id)

        assert (done.id, state(done), answer_of(done)["table"]["rows"]) == (task.id, "completed", [[3]])
        assert await agent.get_task(GetTaskRequest(id=task.id)) == done
        assert answer_of(await send(agent, count, {"dataSource": "North"}))["table"]["rows"] == [[4]]
        assert state(await agent.cancel_task(CancelTaskRequest(id=(await send(agent, count)).id))) == "canceled"
