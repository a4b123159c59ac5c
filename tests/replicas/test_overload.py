import httpx
import pytest
from mcp import MCPError
from sqlalchemy import func, select

from citewell.core.config import Config
from citewell.core.sayings import catalogue
from citewell.db.run_tables import Conversation
from tests.replicas.streams import ANSWER, LEAVE, QUESTION, asking
from tests.support.chat_server import Say
from tests.support.mcp import mcp_client
from tests.support.plans import RUNS, publish, run_plan
from tests.support.server import Client, body, running_server
from tests.support.waiting import eventually
from tests.support.widgets import SITE, add_widget, token_for, visitor

BUSY = catalogue("en")["busy"]


@pytest.fixture
def config(tmp_path):
    return Config(home=tmp_path / "home", max_answers=1, max_queued_documents=2)


@pytest.fixture
async def holding(admin, chat_server):
    """A run that has the only place, though its asker has left."""
    await admin.upload(*LEAVE)
    chat_server.script(Say("Employees ", hang=True), ANSWER)
    async with asking(admin) as (run_id, _):
        await eventually(chat_server.asked)
    yield run_id
    await admin.post(f"/api/chat/runs/{run_id}/stop")


def refusal(response):
    assert (response.status_code, response.headers["Retry-After"].isdigit()) == (503, True), response.text
    return response.json()


async def test_a_full_process_refuses_before_it_stores_anything_and_then_recovers(server, admin, guest, holding):
    question = {"question": QUESTION}
    for path, form in [
        ("/api/chat", question),
        ("/api/chat/stream", question),
        ("/api/search", {"query": "leave"}),
        (RUNS, {"toolName": "any"}),
    ]:
        assert refusal(await guest.post(path, json=form))["detail"] == BUSY
    completion = {"model": "citewell", "messages": [{"role": "user", "content": QUESTION}]}
    error = refusal(await admin.post("/v1/chat/completions", json=completion))["error"]
    assert (error["type"], error["message"]) == ("server_error", BUSY)
    widget = await add_widget(admin)
    async with visitor(server, widget, token=token_for(widget)) as page:
        response = await page.post("/api/chat/stream", json=question, headers={"Accept-Language": "de"})
    assert refusal(response)["detail"] == catalogue("de")["busy"]
    assert response.headers["Access-Control-Allow-Origin"] == SITE
    async with server.backend.database.session() as session:
        assert await session.scalar(select(func.count()).select_from(Conversation)) == 1

    body(await guest.get("/api/health"))
    body(await admin.post(f"/api/chat/runs/{holding}/stop"))
    await eventually(lambda: not server.backend.intake.in_hand)
    assert await guest.search("leave")


@pytest.mark.slow
async def test_mcp_and_a2a_refuse_in_json_rpc(server, admin, holding):
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": QUESTION}]}
    for path, method, params in [
        ("/mcp", "tools/call", {"name": "ask", "arguments": {"question": QUESTION}}),
        ("/a2a", "SendStreamingMessage", {"message": message}),
    ]:
        reply = refusal(await admin.post(path, json={"jsonrpc": "2.0", "id": 7, "method": method, "params": params}))
        assert (reply["id"], reply["error"]["message"]) == (7, BUSY)
    async with mcp_client(admin) as session:
        assert (await session.list_tools()).tools
        with pytest.raises(MCPError, match=BUSY):
            await session.call_tool("ask", {"question": QUESTION})
        body(await admin.post(f"/api/chat/runs/{holding}/stop"))
        await eventually(lambda: not server.backend.intake.in_hand)
        assert not (await session.call_tool("ask", {"question": QUESTION})).is_error
    await eventually(lambda: not server.backend.intake.in_hand)


@pytest.mark.slow
async def test_work_for_absent_workers_does_not_pile_up(config, urls, models):
    async with (
        running_server(config, urls, models, worker=False) as server,
        Client(server.url, server.admin_token) as admin,
    ):
        first, second, third = [await admin.send_file(f"{name}.md", name) for name in ("one", "two", "three")]
        assert (first.status_code, second.status_code) == (httpx.codes.CREATED,) * 2
        assert "2 documents are waiting" in refusal(third)["detail"]
        await publish(admin, "leave", {"id": "ask", "ask": QUESTION})
        for _ in range(8):
            await run_plan(admin, "leave", wait=False)
        assert refusal(await admin.post(RUNS, json={"toolName": "leave", "wait": False}))["detail"] == BUSY
