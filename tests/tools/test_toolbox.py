import asyncio
import json
import sys
import types
from contextlib import asynccontextmanager
from uuid import uuid4

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse

import citewell
from citewell.core.errors import InvalidInputError
from citewell.knowledge.access import AccessScope, Grant
from citewell.models.chat import ToolCall
from citewell.runs.callers import OPERATOR, Caller, Visitor
from citewell.runs.channels import Channel
from citewell.tools.context import ToolContext
from citewell.tools.names import free_name
from citewell.tools.services.forwarding import combined, forwardable_cookies, forwardable_headers, forwarded
from tests.support.accounts import signed_in_as
from tests.support.chat_server import Say
from tests.support.loopback import on_loopback
from tests.support.server import Client, body, running_server

TOOLS = "/api/admin/tools"
SERVICES = "/api/admin/tool-services"
SECRET = "shop-secret-0123456789"
ORDER = {"name": "get_order", "description": "Look up an order.", "path": "/orders/{id}"}
SPECIFICATION = {
    "openapi": "3.0.3",
    "info": {"title": "Shop", "version": "1"},
    "paths": {
        "/orders": {
            "get": {"operationId": "listOrders", "parameters": [{"name": "X-User", "in": "header"}]},
            "post": {"operationId": "placeOrder"},
            "delete": {"operationId": "dropOrders"},
            "put": {"operationId": "broken", "parameters": [{"$ref": "#/nowhere"}]},
        }
    },
}


@asynccontextmanager
async def shop():
    seen = []

    async def app(scope, receive, send):
        seen.append(request := Request(scope))
        replies = {"/openapi.json": (SPECIFICATION, 200), "/orders/0": ({"error": "No such order"}, 404)}
        await JSONResponse(*replies.get(request.url.path, ({"status": "shipped"}, 200)))(scope, receive, send)

    async with on_loopback(app) as url:
        yield url, seen


async def allow(admin):
    body(await admin.patch("/api/admin/settings", json={"toolHosts": ["127.0.0.1"]}))


async def add_service(admin, url, **fields):
    service = body(await admin.post(SERVICES, json={"name": "Shop", "kind": "http", "url": url, **fields}))
    return service, f"{SERVICES}/{service['id']}"


async def listed(admin):
    return {tool["name"]: tool for tool in body(await admin.get(TOOLS))["items"]}


async def switch(admin, name, **switches):
    return body(await admin.patch(f"{TOOLS}/{name}", json=switches))


async def tried(admin, name, /, confirmed=False, **arguments):
    return body(await admin.post(f"{TOOLS}/{name}/try", json={"arguments": arguments, "confirmed": confirmed}))


def refusal(response):
    return f"{response.status_code} {response.json()['detail']}"


def names(tools):
    return [tool.spec.name for tool in tools]


async def test_a_model_calls_a_tool_for_its_group_and_nobody_else_is_offered_it(server, admin, guest, chat_server):
    async def offered_to(client):
        chat_server.script("NOT_FOUND")
        await client.ask("Where is order 7?")
        return "get_order" in chat_server.asked()[-1].tools

    await allow(admin)
    async with (
        shop() as (url, seen),
        signed_in_as(server, "clerk", groups=["Sales"]) as clerk,
        signed_in_as(server, "outsider") as outsider,
    ):
        forwarding = {"forwardHeaders": ["X-User", "Authorization", "X-Copy"], "forwardCookies": ["shop"]}
        _, path = await add_service(admin, url, headers={"X-Api-Key": SECRET}, **forwarding)
        body(await admin.post(f"{path}/tools", json=ORDER))
        assert not await offered_to(clerk)

        assert (await switch(admin, "get_order", groups=["sales"]))["groups"] == ["Sales"]
        clerk.headers.update({"X-User": "7", "X-Other": "1", "X-Copy": clerk.headers["Authorization"]})
        clerk.cookies.update({"shop": "basket", "theme": "dark"})
        chat_server.script(Say(calls=[("get_order", {"id": "7"})]), "The order is shipped [1].")
        answer = await clerk.ask("Where is order 7?")

        assert (answer["outcome"], "shipped" in answer["citations"][0]["quote"]) == ("answered", True)
        (request,) = seen
        assert request.url.path == "/orders/7"
        assert [request.headers[name] for name in ("x-api-key", "x-user", "cookie")] == [SECRET, "7", "shop=basket"]
        assert not {"authorization", "x-copy", "x-other"} & set(request.headers)

        chat_server.script(Say(calls=[("get_order", {"id": "7"})]), "NOT_FOUND")
        await outsider.ask("Where is order 7?")
        assert "get_order" not in chat_server.asked()[-2].tools
        assert len(seen) == 1
        assert (await outsider.get(TOOLS)).status_code == 403

        (group,) = body(await admin.get("/api/admin/groups"))["items"]
        body(await admin.delete(f"/api/admin/groups/{group['id']}"))
        assert (await listed(admin))["get_order"]["groups"] == []
        assert not await offered_to(clerk)
        await switch(admin, "get_order", visibility="signed-in")
        assert [await offered_to(outsider), await offered_to(guest)] == [True, False]


async def test_an_admin_imports_an_api_tries_it_and_sees_its_usage(server, admin):
    async with shop() as (url, seen):
        service, path = await add_service(admin, url, headers={"X-Api-Key": SECRET}, forwardHeaders=["X-User"])
        source = {"url": f"{url}/openapi.json"}
        assert not service["hostAllowed"]
        assert service["host"] in body(await admin.get(TOOLS))["problems"][0]["reason"]
        assert (await admin.post(f"{SERVICES}/previews", json=source)).json()["errors"] == {"host": service["host"]}
        assert not seen

        await allow(admin)
        preview = body(await admin.post(f"{SERVICES}/previews", json=source))
        saved = {"file": ("shop.json", json.dumps(SPECIFICATION).encode("utf-16"))}
        assert body(await admin.post(f"{SERVICES}/previews/file", files=saved))["operations"] == preview["operations"]
        assert (preview["baseUrl"], [each["name"] for each in preview["skipped"]]) == (url, ["PUT /orders"])
        choice = {"previewId": preview["id"], "operations": ["listOrders", "placeOrder"]}
        assert "no operation" in refusal(await admin.post(f"{path}/import", json=choice | {"operations": ["broken"]}))
        body(await admin.post(f"{path}/import", json=choice))
        await switch(admin, "shop_listOrders", enabled=False)
        assert body(await admin.post(f"{path}/import", json=choice))["toolCount"] == 2

        tools = await listed(admin)
        assert [(name, tool["enabled"], tool["risk"]) for name, tool in tools.items() if tool["serviceId"]] == [
            ("shop_listOrders", False, "low"),
            ("shop_placeOrder", True, "medium"),
        ]
        assert tools["shop_listOrders"]["parameters"]["properties"] == {}
        assert tools["search_knowledge"]["origin"] == "built-in"

        seen.clear()
        assert refusal(await admin.post(f"{TOOLS}/shop_placeOrder/try", json={})).startswith("409")
        assert (await tried(admin, "shop_placeOrder", confirmed=True))["ok"]
        assert [request.method for request in seen] == ["POST"]

        body(await admin.post(f"{path}/tools", json=ORDER))
        for taken in ("get_order", "search_knowledge"):
            assert refusal(await admin.post(f"{path}/tools", json=ORDER | {"name": taken})).startswith("409")
        assert [(await tried(admin, "get_order", id=number))["ok"] for number in "07"] == [False, True]
        usage = (await listed(admin))["get_order"]["usage"]
        assert (usage["calls"], usage["errors"], "404" in usage["lastError"]) == (2, 1, True)

        both = {"names": ["get_order", "shop_placeOrder"], "exposed": True}
        assert "low-risk" in refusal(await admin.patch(TOOLS, json=both))
        assert await server.backend.toolbox.exposed(OPERATOR) == []
        await switch(admin, "get_order", exposed=True)
        body(await admin.put(f"{path}/tools/get_order", json=ORDER | {"name": "find_order"}))
        assert names(await server.backend.toolbox.exposed(OPERATOR)) == ["find_order"]
        await switch(admin, "find_order", risk="high")
        assert await server.backend.toolbox.exposed(OPERATOR) == []

        edited = ORDER | {"name": "find_order"}
        assert body(await admin.put(f"{path}/tools/find_order", json=edited))["risk"] == "high"
        await switch(admin, "find_order", risk="low")
        assert body(await admin.put(f"{path}/tools/find_order", json=edited | {"method": "DELETE"}))["risk"] == "high"
        assert body(await admin.put(f"{path}/tools/find_order", json=edited | {"risk": "medium"}))["risk"] == "medium"

        body(await admin.patch(path, json={"url": f"{url}/v2", "headers": {"X-Api-Key": None}}))
        await tried(admin, "find_order", confirmed=True, id="7")
        assert (seen[-1].url.path, seen[-1].headers["x-api-key"]) == ("/v2/orders/7", SECRET)
        async with shop() as (other, _):
            assert "Enter its value again" in refusal(await admin.patch(path, json={"url": other}))
            assert body(await admin.patch(path, json={"url": other, "headers": {}}))["headerNames"] == []

    assert refusal(await admin.post(SERVICES, json={"name": " SHOP", "kind": "http", "url": url})).startswith("409")
    for route in (TOOLS, SERVICES, "/api/admin/logs/audit"):
        assert SECRET not in json.dumps(body(await admin.get(route)))
    body(await admin.delete(f"{path}/tools/find_order"))
    assert "find_order" not in await listed(admin)
    body(await admin.delete(path))
    assert {tool["origin"] for tool in (await listed(admin)).values()} == {"built-in"}


async def test_a_widget_gets_granted_tools_and_passes_on_only_its_hosts_token(server, admin):
    await allow(admin)
    async with shop() as (url, seen):
        _, path = await add_service(admin, url, forwardHeaders=["Authorization"])
        for name in ("get_order", "not_granted", "not_public"):
            body(await admin.post(f"{path}/tools", json=ORDER | {"name": name}))
        body(await admin.patch(TOOLS, json={"names": ["get_order", "not_granted"], "visibility": "public"}))
        scope = AccessScope(grant=Grant(tools=("get_order", "not_public")))
        visitor = Caller(scope, visitor=Visitor(uuid4(), url))
        tools = await server.backend.toolbox.for_caller(visitor)
        assert names(tools) == ["get_order"]

        for token in ("the-hosts-own-token", server.admin_token):
            channel = Channel(headers={"authorization": f"Bearer {token}"})
            executor = await server.backend.executors.for_caller(visitor, tools, channel=channel)
            await executor.run(ToolCall("1", "get_order", '{"id": "7"}'))
    assert [request.headers.get("authorization") for request in seen] == ["Bearer the-hosts-own-token", None]


async def test_the_operators_tools_keep_their_risk_and_come_first(config, urls, models, monkeypatch):
    @citewell.tool(risk="medium")
    def refund(order: int) -> str:
        """Refund an order."""
        return f"Refunded {order}"

    @citewell.tool(enabled=False)
    def echo() -> str:
        """Say nothing."""
        return ""

    module = types.ModuleType("shop_tools")
    module.refund, module.echo = refund, echo
    monkeypatch.setitem(sys.modules, "shop_tools", module)
    config.home.mkdir()
    (config.home / "tools.toml").write_text('[shell.echo]\ndescription = "Echo."\ncommand = ["echo"]\n')
    config = config.model_copy(update={"tools": "shop_tools"})

    async with (
        running_server(config, urls, models, worker=False) as server,
        Client(server.url, server.admin_token) as admin,
    ):
        toolbox, guest = server.backend.toolbox, Caller(AccessScope())
        assert [names(await toolbox.for_caller(each)) for each in (OPERATOR, guest)] == [["refund"], []]
        (problem,) = body(await admin.get(TOOLS))["problems"]
        assert (problem["origin"], problem["name"]) == ("shell", "echo")

        assert "operator set" in refusal(await admin.patch(f"{TOOLS}/refund", json={"risk": "low"}))
        assert "built in" in refusal(await admin.patch(f"{TOOLS}/read_document", json={"enabled": False}))
        await switch(admin, "refund", risk="high", visibility="public")
        assert [tool.risk for tool in await toolbox.for_caller(guest)] == ["high"]
        assert (await tried(admin, "refund", confirmed=True, order=7))["text"] == "Refunded 7"


@pytest.mark.slow
async def test_the_built_in_tools_can_be_tried_and_a_large_api_does_not_crowd_them_out(admin, chat_server):
    await admin.upload("leave.md", "Employees get 25 days of annual leave each year.")
    assert "25 days" in (await tried(admin, "search_knowledge", query="How much annual leave?"))["text"]
    assert "25 days" in (await tried(admin, "read_document", name="leave.md"))["text"]

    await allow(admin)
    paths = {f"/{number}": {"get": {"operationId": f"get{number:03}"}} for number in range(130)}
    preview = body(
        await admin.post(f"{SERVICES}/previews", json={"text": json.dumps(SPECIFICATION | {"paths": paths})})
    )
    _, path = await add_service(admin, chat_server.url)
    chosen = [operation["name"] for operation in preview["operations"]]
    body(await admin.post(f"{path}/import", json={"previewId": preview["id"], "operations": chosen}))
    (problem,) = body(await admin.get(TOOLS))["problems"]
    assert (problem["name"], "130 tools are on" in problem["reason"]) == ("shop_get120", True)

    chat_server.script("Employees get 25 days of annual leave each year [1].")
    await admin.ask("How much annual leave do employees get?")
    assert chat_server.asked()[-1].tools == ["search_knowledge", "read_document", *(f"shop_{n}" for n in chosen[:120])]

    body(await admin.put("/api/admin/ai/chat", json=chat_server.form(contextTokens=4096)))
    chat_server.script("Employees get 25 days of annual leave each year [1].")
    await admin.ask("How much annual leave do employees get?")
    request = chat_server.asked()[-1]
    assert 2 < len(request.tools) < 60
    assert "25 days of annual leave" in request.text


@pytest.mark.slow
async def test_a_refresh_keeps_switches_and_holds_back_what_is_new_or_changed(server, admin):
    from mcp.server.mcpserver import MCPServer

    async def states():
        tools = await listed(admin)
        return {name: (tool["enabled"], tool["review"]) for name, tool in tools.items() if tool["serviceId"]}

    def offer(name, description):
        remote.add_tool(lambda: f"{name} ran", name=name, description=description)

    remote = MCPServer("stock")
    for name in ("count", "move", "scrap"):
        offer(name, "As it was.")
    app = remote.streamable_http_app()
    async with remote.session_manager.run(), on_loopback(app) as url:
        service, path = await add_service(admin, f"{url}/mcp", name="Stock", kind="mcp")
        assert (service["toolCount"], "allowed hosts" in service["error"]) == (0, True)
        await allow(admin)
        await asyncio.gather(*(admin.post(f"{path}/refresh") for _ in range(3)))
        assert await states() == dict.fromkeys(["stock_count", "stock_move", "stock_scrap"], (False, "new"))
        body(await admin.patch(TOOLS, json={"names": list(await states()), "enabled": True, "risk": "low"}))
        assert "count ran" in (await tried(admin, "stock_count"))["text"]

        remote.remove_tool("move")
        remote.remove_tool("scrap")
        offer("move", "Now it does something else.")
        offer("order", "A new one.")
        assert body(await admin.post(f"{path}/refresh"))["error"] is None
        after = {"stock_count": (True, None), "stock_move": (False, "changed"), "stock_order": (False, "new")}
        assert await states() == after
        assert [(tool.spec.name, tool.risk) for tool in await server.backend.toolbox.for_caller(OPERATOR)] == [
            ("stock_count", "low")
        ]
        body(await admin.patch("/api/admin/settings", json={"toolHosts": []}))
        assert body(await admin.post(f"{path}/refresh"))["error"]
        assert await states() == after


@pytest.mark.slow
async def test_a_stdio_servers_tools_start_off_and_their_switches_hold_on_every_replica(config, urls, models):
    from tests.support.mcp import STDIO_COMMAND

    config.home.mkdir()
    (config.home / "tools.toml").write_text(
        f'[mcp.stock]\ncommand = {json.dumps(STDIO_COMMAND)}\nrisk = "medium"\n'
        f"[mcp.dead]\ncommand = {json.dumps([sys.executable, '-c', 'pass'])}\n"
    )
    async with running_server(config, urls, models, worker=False) as server:
        async with Client(server.url, server.admin_token) as admin:
            assert [problem["source"] for problem in body(await admin.get(TOOLS))["problems"]] == ["dead"]
            assert await server.backend.toolbox.for_caller(OPERATOR) == []
            assert (await switch(admin, "stock_scrap", enabled=True))["leastRisk"] == "medium"
            assert "Scrapped" in (await tried(admin, "stock_scrap", confirmed=True, item="lamp"))["text"]
        async with running_server(config, urls, models, worker=False) as replica:
            assert names(await replica.backend.toolbox.for_caller(OPERATOR)) == ["stock_scrap"]


@pytest.mark.parametrize(
    ("source", "name", "taken", "expected"),
    [
        ("Café Orders", "list.all", [], "cafe_orders_list_all"),
        ("Shop", "shop_list", [], "shop_list"),
        ("Shop", "list", ["shop_list", "shop_list_2"], "shop_list_3"),
        ("在庫", "一覧", [], "tool"),
        ("3D", "print", [], "_3d_print"),
        ("s", "x" * 64, ["s_" + "x" * 62], "s_" + "x" * 60 + "_2"),
    ],
)
def test_a_services_tool_gets_a_free_name_that_models_accept(source, name, taken, expected):
    assert free_name(source, name, taken) == expected


@pytest.mark.parametrize("name", ["Cookie", "Host", "Transfer-Encoding", "X-Citewell-Token", "X-User: 7"])
def test_a_header_of_citewells_or_of_the_connection_cannot_be_listed(name):
    with pytest.raises(InvalidInputError):
        forwardable_headers([name])


@pytest.mark.parametrize("name", ["citewell_session", " Citewell_Guest", "a=b"])
def test_citewells_cookies_cannot_be_listed(name):
    with pytest.raises(InvalidInputError):
        forwardable_cookies([name])


def test_a_credential_stays_behind_under_any_name_and_the_admins_values_win():
    session, widget_token = "s" * 43, "w" * 80
    headers = {"a": session, "b": f"Bearer citewell_{'0' * 48}", "c": widget_token, "d": "mine", "e": "mine"}
    cookies = {"citewell_session": session, "copy": session, "tenant": "mine", "basket": "9", "two": "1; admin=1"}
    context = ToolContext(_headers=headers | {"x-citewell-token": widget_token}, _cookies=cookies)
    passed = forwarded(list(headers), ["copy", "tenant", "basket", "two"], context, is_hosts=False)
    assert combined({"e": "fixed", "cookie": "tenant=fixed"}, passed) == {
        "d": "mine",
        "e": "fixed",
        "cookie": "tenant=fixed; basket=9",
    }
