import asyncio
import json
import sys

import psutil
import pytest

from citewell.core.errors import CitewellError, ForbiddenError, TooLargeError, UnavailableError
from citewell.tools.context import ToolContext
from citewell.tools.operator_file import StdioServer
from citewell.tools.services import mcp
from citewell.tools.services.mcp.listing import discovery_of
from citewell.tools.services.mcp.stdio import StdioTools
from citewell.tools.services.service import Endpoint
from tests.support.chat_server import Say
from tests.support.loopback import on_loopback
from tests.support.mcp import STDIO_COMMAND, stockroom_over_http
from tests.support.server import body, events_of
from tests.support.waiting import eventually

LOOPBACK = ["127.0.0.1"]
# The SDK's server would not send a broken tool, so this one is written by hand, for a protocol of 2025.
BY_HAND = """
import json, sys
pages = json.loads(sys.argv[1])
for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "initialize":
        about = {"name": "old", "version": "1"}
        reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}}
    elif request["method"] == "tools/list":
        reply = {"result": pages[int(request.get("params", {}).get("cursor") or 0)]}
    elif request["method"] == "tools/call":
        sys.exit("Out of paper")
    else:
        reply = {"error": {"code": -32601, "message": "Unknown"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


def listed(name, **schema):
    return {"name": name, "inputSchema": {"type": "object", **schema}}


def by_hand(*pages):
    return StdioServer(command=[sys.executable, "-c", BY_HAND, json.dumps(pages)])


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_names_become_safe_for_models_and_stay_apart():
    names = ["files/read", "files.read", "查询", "Größe ändern", "x" * 100, "x" * 101, "7up"]

    operations = discovery_of([listed(name) for name in names]).operations

    assert [each.binding["name"] for each in operations] == names
    assert [each.name for each in operations] == [
        *("files_read", "files_read_2", "tool", "Gro_e_andern", "x" * 64, "x" * 62 + "_2", "_7up")
    ]


@pytest.mark.parametrize(
    ("tool", "reason"),
    [
        ({"name": "a"}, "does not describe an object"),
        (listed("a", type="array"), "does not describe an object"),
        (listed("a", properties={"n": {"type": "int"}}), "is not valid"),
        (listed("a", properties={"n": {"pattern": "("}}), "is not valid"),
        (listed("a", properties={"n": {"$ref": "https://schemas.invalid/n.json"}}), "Nothing is fetched"),
        (listed("a", properties={"n": {"$ref": "#/x"}}, x={"$ref": "other.json"}), "Nothing is fetched"),
        (listed("a", properties={"n": {"$ref": "#/$defs/gone"}}), "not part of it"),
        (listed("a", x=json.loads("[" * 50 + "]" * 50)), "nested more than 40"),
        (listed("a", description="d" * 100_000), "longer than 100,000"),
        (listed("a", title="\x00"), "cannot be stored"),
        (listed("good"), "same name"),
        ("a", "no usable name"),
    ],
)
def test_a_broken_tool_is_skipped_with_its_reason(tool, reason):
    tree = {"properties": {"child": {"$ref": "#/definitions/node"}}, "definitions": {"node": {"$ref": "#"}}}

    found = discovery_of([listed("good", **tree), tool])

    assert [each.name for each in found.operations] == ["good"]
    assert [reason in each.reason for each in found.skipped] == [True]


async def test_a_server_over_http_is_listed_and_called():
    progress = []
    async with stockroom_over_http() as url:
        endpoint = Endpoint(url, LOOPBACK, {"Authorization": "Bearer open-sesame"}, progress.append)
        tools = {each.name: each for each in (await mcp.discover(endpoint)).operations}

        assert (tools["stock_count"].risk, tools["scrap"].risk, tools["label"].risk) == ("medium", "high", "medium")
        assert tools["stock_count"].parameters["required"] == ["item"]
        assert json.loads(await mcp.call(endpoint, tools["stock_count"], {"item": "lamp"})) == {"lamp": 4172}
        assert progress == ["Counting"]
        assert await mcp.call(endpoint, tools["scrap"], {"item": "lamp"}) == "Scrapped every lamp."
        assert (await mcp.call(endpoint, tools["label"], {})).split("\n\n") == [
            "One label",
            "(The tool also gave image/png data, which is left out.)",
            "stock://lamp:\nShelf 9",
            "Link to Manual: stock://manual",
            '{"width": 30, "height": 20}',
        ]
        echoed = await mcp.call(endpoint, tools["authorization"], {})
        assert echoed.startswith("You sent Bearer ")
        assert "open-sesame" not in echoed
        with pytest.raises(CitewellError, match="No item is called sofa"):
            await mcp.call(endpoint, tools["stock_count"], {"item": "sofa"})
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(mcp.call(endpoint, tools["wait"], {}), 0.2)
        with pytest.raises(ForbiddenError, match="Tools may not reach"):
            await mcp.discover(Endpoint(url, []))
        with pytest.raises(UnavailableError, match=r"HTTP 404.*most end in /mcp"):
            await mcp.discover(Endpoint(url.removesuffix("mcp"), LOOPBACK))
    with pytest.raises(UnavailableError, match="Cannot connect"):
        await mcp.discover(endpoint)


async def test_what_is_no_open_mcp_server_is_named_for_what_it_is():
    async def app(scope, receive, send):
        status, kind, content = {
            "/locked": (401, b"text/plain", b"Who are you?"),
            "/page": (200, b"text/html", b"<p>Welcome</p>"),
            "/rest": (200, b"application/json", b'{"orders": []}'),
            "/huge": (200, b"application/json", b" " * 10_000_001),
        }[scope["path"]]
        await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", kind)]})
        await send({"type": "http.response.body", "body": content})

    async with on_loopback(app) as url:
        with pytest.raises(UnavailableError, match=r"HTTP 401.*Authorization"):
            await mcp.discover(Endpoint(f"{url}/locked", LOOPBACK))
        with pytest.raises(UnavailableError, match="text/html"):
            await mcp.discover(Endpoint(f"{url}/page", LOOPBACK))
        with pytest.raises(UnavailableError, match="does not follow MCP"):
            await mcp.discover(Endpoint(f"{url}/rest", LOOPBACK))
        with pytest.raises(TooLargeError):
            await mcp.discover(Endpoint(f"{url}/huge", LOOPBACK))


async def test_stdio_servers_are_read_page_by_page_and_a_dead_one_costs_only_its_own_tools(caplog):
    first = {"tools": [listed("one"), {"name": "bad", "inputSchema": {"type": "string"}}], "nextCursor": "1"}
    commands = {
        "paged": by_hand(first, {"tools": [listed("two")]}),
        "endless": by_hand({"tools": [listed("again")] * 100, "nextCursor": "0"}),
        "missing": StdioServer(command=["/no/such/program"]),
        "dying": StdioServer(command=[sys.executable, "-c", "exit('No licence file')"]),
    }
    servers = [StdioTools(name, command) for name, command in commands.items()]
    await asyncio.gather(*(server.listed() for server in servers))
    provided = [await server.provide() for server in servers]
    with pytest.raises(UnavailableError, match="ended before it answered"):
        await provided[0].offers[0].tool.run({}, ToolContext())

    reasons = {(each.source, each.name): each.reason for part in provided for each in part.problems}
    assert [offer.name for part in provided for offer in part.offers] == ["paged_one", "paged_two"]
    assert "does not describe an object" in reasons["paged", "bad"]
    assert "past 1,000 tools" in reasons["endless", None]
    assert "could not be started: No such file" in reasons["missing", None]
    assert "ended before it answered" in reasons["dying", None]
    assert "No licence file" in caplog.text
    assert "Out of paper" in caplog.text


@pytest.mark.slow
async def test_a_hanging_stdio_server_holds_nothing_up_and_is_ended_with_its_children(tmp_path):
    script = "trap '' TERM; sleep 600 & echo $$ $! > pids; wait"
    server = StdioTools("stuck", StdioServer(command=["sh", "-c", script], cwd=str(tmp_path), timeout=1))

    assert "is starting" in (await server.provide()).problems[0].reason
    await server.listed()
    assert "within 1 s" in (await server.provide()).problems[0].reason
    await server.close()

    pids = [int(pid) for pid in (tmp_path / "pids").read_text().split()]
    await eventually(lambda: not any(map(is_running, pids)), timeout=5)


@pytest.mark.slow
async def test_the_sdks_stdio_server_gets_a_clean_environment_and_ends_with_its_call(monkeypatch):
    monkeypatch.setenv("PAYROLL_PASSWORD", "not for tools")
    server = StdioTools("stock", StdioServer(command=STDIO_COMMAND, env={"SITE": "north"}, risk="low"))
    await server.listed()
    tools = {offer.name: offer.tool for offer in (await server.provide()).offers}

    assert {tool.risk for tool in tools.values()} == {"low"}
    assert "4172" in await tools["stock_count"].run({"item": "lamp"}, ToolContext())
    names = (await tools["stock_environment"].run({}, ToolContext())).split()
    assert "SITE" in names
    assert "PAYROLL_PASSWORD" not in names

    pids = []
    waiting = asyncio.create_task(tools["stock_wait"].run({}, ToolContext(progress=pids.append)))
    await eventually(lambda: pids)
    assert is_running(int(pids[0]))
    waiting.cancel()
    await eventually(lambda: not is_running(int(pids[0])), timeout=20)
    await server.close()


@pytest.mark.slow
async def test_a_question_uses_a_servers_tool_once_the_asker_has_confirmed(admin, chat_server):
    body(await admin.patch("/api/admin/settings", json={"toolHosts": LOOPBACK}))
    chat_server.script(Say(calls=[("stock_count", {"item": "lamp"})]), "There are 4172 lamps in stock [1].")
    async with stockroom_over_http() as url:
        body(await admin.post("/api/admin/tool-services", json={"kind": "mcp", "name": "Stock", "url": url}))
        body(await admin.patch("/api/admin/tools/stock_count", json={"enabled": True}))
        paused = (await admin.ask_streaming("How many lamps are in stock?", canWait=True))[-1]
        (pending,) = paused.data["pending"]
        body(await admin.post(f"/api/inputs/{pending['id']}", json={"accept": True}))
        path, after = f"/api/chat/runs/{paused.data['runId']}/events", {"Last-Event-ID": str(paused.id)}
        async with admin.stream("GET", path, headers=after) as response:
            events = [event async for event in events_of(response)]

    assert (pending["kind"], pending["name"]) == ("confirmation", "stock_count")
    assert [event.data["text"] for event in events if event.type == "tool-progress"] == ["Counting"]
    assert "4172" in chat_server.asked()[-1].messages[-1]["content"]
    assert events[-1].data["outcome"] == "answered"
