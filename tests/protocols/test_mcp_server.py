import asyncio
import json

import pytest

from tests.support.accounts import signed_in_as, with_key
from tests.support.audiences import collection
from tests.support.business import business_databases
from tests.support.chat_server import Say
from tests.support.logs import entries
from tests.support.mcp import STDIO_COMMAND, mcp_client, stockroom_over_http, text_of
from tests.support.server import Client, body, running_server
from tests.support.shop import SHOP, add_source, messages_of
from tests.support.waiting import eventually

LEAVE = "# Leave\n\nEmployees get 25 days of paid leave each year."
HOW_MUCH_LEAVE = "How many days of paid leave do employees get?"
BONUS = "# Bonus\n\nThe retention bonus for directors is paid from the Quillon fund."
WHICH_FUND = "Which fund is the retention bonus for directors paid from?"
ACCEPT = {"Accept": "application/json, text/event-stream"}
TOOLS = "/api/admin/tools"


def rpc(method, id=1, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params} | ({} if id is None else {"id": id})


async def names_of(session):
    return [tool.name for tool in (await session.list_tools()).tools]


async def test_the_sdk_gets_the_portals_sources_and_an_outsider_nothing_private(server, admin):
    await collection(admin, "People", groups=["hr"])
    await asyncio.gather(admin.upload("leave.md", LEAVE), admin.upload("zenith-plan.md", BONUS, "People"))
    async with (
        signed_in_as(server, "insider", groups=["hr"]) as insider,
        signed_in_as(server, "outsider") as outsider,
        with_key(server, outsider, "ask") as key,
        mcp_client(insider, mode="legacy", headers={"Host": "kb.example.org"}) as inside,
        mcp_client(key, headers={"Host": "kb.example.org"}) as outside,
    ):
        assert await names_of(inside) == await names_of(outside) == ["search", "ask", "query_data"]
        portal = await insider.ask(WHICH_FUND)
        steps = []

        async def note(done, total, message):
            steps.append(message)

        told = await inside.call_tool("ask", {"question": WHICH_FUND, "collections": None}, progress_callback=note)
        found = await inside.call_tool("search", {"query": WHICH_FUND})
        conversation = told.structured_content["conversationId"]
        withheld = [
            await outside.call_tool("ask", {"question": WHICH_FUND}),
            await outside.call_tool("search", {"query": WHICH_FUND}),
            await outside.call_tool("search", {"query": WHICH_FUND, "collections": ["People"]}),
            await outside.call_tool("ask", {"question": WHICH_FUND, "conversationId": conversation}),
        ]
        again = await inside.call_tool("ask", {"question": "Thanks", "conversationId": conversation})

        assert told.structured_content["citations"] == portal["citations"]
        assert all(part in text_of(told) for part in ("Quillon", "[1] zenith-plan.md", conversation))
        assert "search" in steps
        assert found.structured_content["hits"] == await insider.search(WHICH_FUND)
        assert "Quillon" in text_of(found)
        assert again.structured_content["conversationId"] == conversation
        assert withheld[0].structured_content["outcome"] == "not_found"
        assert [each.is_error for each in withheld] == [False, False, False, True]
        assert not any(word in each.model_dump_json().lower() for each in withheld for word in ("quillon", "zenith"))


async def test_only_a_bearer_gets_in_and_bad_input_is_named(server, admin, guest):
    listing = rpc("tools/list")
    cookie = {"Cookie": f"citewell_session={server.admin_token}", "X-Requested-With": "fetch"}
    for headers in ({}, cookie, {"Authorization": "Bearer stale"}):
        refused = await guest.post("/mcp", json=listing, headers=ACCEPT | headers)
        assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")
    assert (await admin.get("/mcp")).status_code == 405
    assert (await admin.post("/mcp", json=rpc("ping", pad="x" * 2**21), headers=ACCEPT)).status_code == 413
    for content in (b"{", b"[" * 100_000, b"\xff"):
        broken = await admin.post("/mcp", content=content, headers=ACCEPT | {"Content-Type": "application/json"})
        assert (broken.status_code, broken.json()["error"]["code"]) == (400, -32700)

    bad_calls = [
        ("ask", {}, "`question`"),
        ("ask", {"question": " \x00"}, "is empty"),
        ("ask", {"question": "Hi", "conversation_id": "1"}, "unknown field"),
        ("ask", {"question": "Hi", "conversationId": "last"}, "no conversationId"),
        ("search", {"query": "x" * 4001}, "Shorten it"),
        ("query_data", {"question": "How many?", "dataSource": "Nowhere"}, "Nowhere"),
        ("delete_all", {}, "no tool named"),
    ]
    body(await admin.patch("/api/admin/settings", json={"userQuestionsPerMinute": len(bad_calls)}))
    async with signed_in_as(server, "member") as member, mcp_client(member) as session:
        for name, arguments, problem in [*bad_calls, ("ask", {"question": "Hi"}, "Try again")]:
            result = await session.call_tool(name, arguments)
            assert result.is_error
            assert problem in text_of(result)
        assert (await member.post("/api/chat", json={"question": "Hi"})).status_code == 429
        assert "ask" in await names_of(session)


async def test_exposed_tools_of_low_risk_run_for_their_groups_only(server, admin):
    body(await admin.patch("/api/admin/settings", json={"toolHosts": ["127.0.0.1"]}))
    async with (
        stockroom_over_http() as url,
        signed_in_as(server, "keeper", groups=["stores"]) as keeper,
        signed_in_as(server, "visitor") as visitor,
        mcp_client(keeper) as inside,
        mcp_client(visitor) as outside,
    ):
        body(await admin.post("/api/admin/tool-services", json={"kind": "mcp", "name": "Stock", "url": url}))
        on = {"enabled": True, "visibility": "private", "groups": ["stores"]}
        body(
            await admin.patch(TOOLS, json={"names": ["stock_count", "stock_wait"], "risk": "low", "exposed": True} | on)
        )
        body(await admin.patch(f"{TOOLS}/stock_scrap", json={"risk": "low", "exposed": True} | on))
        body(await admin.patch(f"{TOOLS}/stock_scrap", json={"risk": "medium"}))
        body(await admin.patch(f"{TOOLS}/stock_label", json={"risk": "low"} | on))

        assert (await names_of(inside))[3:] == ["stock_count", "stock_wait"]
        assert (await names_of(outside))[3:] == []
        assert json.loads(text_of(await inside.call_tool("stock_count", {"item": "lamp"}))) == {"lamp": 4172}
        assert "do not fit the schema" in text_of(await inside.call_tool("stock_count", {"item": 1}))
        for session, name in [(inside, "stock_scrap"), (inside, "stock_label"), (outside, "stock_count")]:
            assert "no tool named" in text_of(await session.call_tool(name, {"item": "lamp"}))

        async def leave(done, total, message):
            if message.isdigit():
                waiting.cancel()

        waiting = asyncio.create_task(inside.call_tool("stock_wait", {}, progress_callback=leave))
        await asyncio.wait([waiting])

        async def all_recorded():
            calls = await entries(admin, action="toolCall")
            return len(calls) == 3 and calls

        assert [(each["target"], each["outcome"]) for each in await eventually(all_recorded, timeout=20)] == [
            ("stock_wait", "stopped"),
            ("stock_count", "failed"),
            ("stock_count", "ok"),
        ]


@pytest.mark.slow
async def test_data_is_queried_under_the_callers_policy(server, admin, request, databases, config):
    async with business_databases(request, databases, config.home / "databases") as business:
        await add_source(admin, await business.make("sqlite", *SHOP), groups=["sales"])
    question = {"question": "How many orders are there?"}
    async with signed_in_as(server, "other") as other, mcp_client(admin) as inside, mcp_client(other) as outside:
        counted, refused = [await session.call_tool("query_data", question) for session in (inside, outside)]

        assert counted.structured_content["table"]["rows"] == [[4]]
        assert "SQL: SELECT" in text_of(counted)
        assert "Shop" in (await inside.list_tools()).tools[2].description
        assert (refused.structured_content["outcome"], refused.structured_content["table"]) == ("not_found", None)
        assert "Shop" not in (await outside.list_tools()).model_dump_json()


@pytest.mark.slow
async def test_a_call_that_is_cancelled_or_left_stops_the_model(admin, chat_server):
    await admin.upload("leave.md", LEAVE)
    call = rpc("tools/call", name="ask", arguments={"question": HOW_MUCH_LEAVE})

    async def begun(work):
        before = len(chat_server.asked())
        chat_server.script(Say("Employees get", hang=True))
        task = asyncio.create_task(work)
        return task, (await eventually(lambda: chat_server.asked()[before:]))[0]

    async def left(work):
        task, request = await begun(work)
        task.cancel()
        await asyncio.wait_for(request.closed.wait(), 20)

    for mode in ("auto", "legacy"):
        async with mcp_client(admin, mode=mode) as session:
            await left(session.call_tool("ask", {"question": HOW_MUCH_LEAVE}))
    await left(admin.post("/mcp", json=call, headers=ACCEPT))

    hello = rpc("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "a", "version": "1"})
    mine, theirs = [
        ACCEPT | {"Mcp-Session-Id": (await admin.post("/mcp", json=hello, headers=ACCEPT)).headers["mcp-session-id"]}
        for _ in range(2)
    ]
    (my_call, my_request), (their_call, their_request) = [
        await begun(admin.post("/mcp", json=call, headers=headers)) for headers in (mine, theirs)
    ]
    await admin.post("/mcp", json=rpc("notifications/cancelled", None, requestId=1), headers=mine)
    await asyncio.wait_for(my_request.closed.wait(), 20)
    stopped = json.loads((await my_call).text.rpartition("data: ")[2])["result"]["structuredContent"]

    assert (await messages_of(admin, stopped))[0]["answer"]["outcome"] == "stopped"
    assert not their_request.closed.is_set()
    their_call.cancel()


@pytest.mark.slow
async def test_behind_a_base_path_a_stdio_servers_tool_is_passed_on(config, urls, models, tmp_path):
    file = tmp_path / "tools.toml"
    file.write_text(f"[mcp.stock]\ncommand = {json.dumps(STDIO_COMMAND)}\n")
    config = config.model_copy(update={"base_path": "/kb", "tools_file": file})
    async with (
        running_server(config, urls, models, worker=False) as server,
        Client(f"{server.url}/kb", server.admin_token) as admin,
        mcp_client(admin) as session,
    ):

        async def switched_on():
            form = {"enabled": True, "risk": "low", "exposed": True}
            return (await admin.patch(f"{TOOLS}/stock_count", json=form)).is_success

        await eventually(switched_on)
        assert "4172" in text_of(await session.call_tool("stock_count", {"item": "lamp"}))
