"""Services and their tools, as an admin sets them up."""

import json

import pytest
from playwright.async_api import expect

from tests.browser.actions import ask, button, forgive, open_admin
from tests.browser.test_accessibility import violations
from tests.support.a2a import caterer
from tests.support.chat_server import Say
from tests.support.mcp import stockroom_over_http
from tests.support.recorder import recording
from tests.support.server import body

pytestmark = pytest.mark.slow

ORDER = {
    "type": "object",
    "required": ["customer", "lines"],
    "properties": {
        "customer": {"type": "integer", "description": "The customer's number."},
        "lines": {"type": "array", "items": {"$ref": "#/components/schemas/Line"}},
        "due": {"type": "string", "format": "date"},
        "gift": {"type": "boolean"},
        "note": {"type": "string"},
    },
}
LINE = {"type": "object", "required": ["item"], "properties": {"item": {"enum": ["lamp", "desk"]}}}


def specification(url):
    def taking(schema):
        return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}

    orders = {
        "get": {"operationId": "listOrders", "summary": "Lists the orders."},
        "post": {"operationId": "placeOrder", "summary": "Places an order.", **taking(ORDER)},
        "put": {"operationId": "mendOrder", **taking({"$ref": "#/components/schemas/Gone"})},
    }
    document = {"openapi": "3.0.3", "info": {"title": "Shop"}, "servers": [{"url": url}], "paths": {"/orders": orders}}
    return json.dumps(document | {"components": {"schemas": {"Line": LINE}}}).encode()


def dialog(page, name):
    return page.get_by_role("dialog", name=name)


async def test_openapi_is_imported_and_tried_through_its_form(page, faults):
    async with recording() as shop:
        shop.answer("/openapi.json", body=specification(shop.url))
        await open_admin(page, "/admin/tools")
        await button(page, "Import OpenAPI").click()
        await page.get_by_label("Address of the file").fill(f"{shop.url}/openapi.json")
        await button(page, "Next").click()
        await expect(page.get_by_role("alert")).to_contain_text(f"Tools may not reach {shop.host}")
        forgive(faults, "400")
        assert shop.received == []
        await button(page, "Allow this host").click()

        choice = dialog(page, "Choose the operations")
        await expect(choice.get_by_role("list", name="1 could not be loaded")).to_contain_text("Gone")
        await choice.get_by_label("POST /orders").check()
        await button(choice, "Add a secret header").click()
        await choice.get_by_label("Secret value").fill("Bearer shop-secret")
        assert await violations(page) == []
        await button(choice, "Import 1 operation").click()

        await button(page, "shop_placeOrder").click()
        trial = page.get_by_role("region", name="Try it")
        await button(trial, "Run").click()
        await expect(trial.get_by_label("customer")).to_be_focused()
        await expect(trial).to_contain_text("Fill this in.")
        await trial.get_by_label("customer").fill("12345678901234567891")
        await button(trial, "Add to lines").click()
        await trial.get_by_label("item").select_option(label="desk")
        await trial.get_by_label("due").fill("2027-03-01")
        await trial.get_by_label("gift").select_option(label="No")
        assert await violations(page) == []
        await button(trial, "Run").click()
        await button(dialog(page, "Run shop_placeOrder?"), "Confirm").click()
        await expect(trial).to_contain_text("Succeeded")
        sent = {"customer": 12345678901234567891, "lines": [{"item": "desk"}], "due": "2027-03-01", "gift": False}
        assert json.loads(shop.received[-1].body) == sent
        assert shop.received[-1].headers["authorization"] == "Bearer shop-secret"
        await expect(dialog(page, "shop_placeOrder").first).to_contain_text("1 call · no errors")
        await button(page, "Close").click()

        await button(page, "Import OpenAPI").click()
        await page.get_by_label("From a file").check()
        file = {"name": "shop.json", "mimeType": "application/json", "buffer": specification(shop.url)}
        await page.get_by_label("OpenAPI file").set_input_files(file)
        await button(page, "Next").click()
        await choice.get_by_label("All 2 operations shown").check()
        await button(choice, "Import 2 operations").click()
        await expect(page.get_by_role("list", name="Tools").get_by_role("listitem")).to_have_count(2)


async def test_tool_is_defined_by_hand_opened_to_a_group_and_deleted(server, page, admin):
    body(await admin.post("/api/admin/groups", json={"name": "Sales"}))
    async with recording() as shop:
        shop.answer("/orders/7", 404, b"No such order")
        await open_admin(page, "/admin/tools")
        await button(page, "Add a service").click()
        await page.get_by_label("Name", exact=True).fill("Shop")
        await page.get_by_label("Address", exact=True).fill(shop.url)
        await button(page, "Add a secret header").click()
        await page.get_by_label("Secret value").fill("Bearer shop-secret")
        await button(page, "Save").click()
        await button(page, "Allow this host").click()
        await expect(button(page, "Allow this host")).to_have_count(0)

        await button(page, "Edit the service").click()
        await page.get_by_text("Forward the asker").click()
        await page.get_by_label("Cookies to forward").fill("branch, till")
        await button(page, "Save").click()
        await page.context.add_cookies([{"name": name, "value": "9", "url": server.url} for name in ("till", "other")])

        await button(page, "Define a tool").click()
        definition = dialog(page, "Define a tool")
        await definition.get_by_label("Name", exact=True).fill("find_order")
        await definition.get_by_label("What it does").fill("Finds an order by its number.")
        await definition.get_by_label("Path", exact=True).fill("/orders/{number}")
        await button(definition, "Add a parameter").click()
        parameter = definition.get_by_role("group", name="Parameter 1")
        await parameter.get_by_label("Name").fill("number")
        await parameter.get_by_label("Type").select_option(label="Whole number")
        assert await violations(page) == []
        await button(definition, "Save").click()

        await button(page, "find_order").click()
        await page.get_by_label("number", exact=True).fill("7")
        await button(page, "Run").click()
        await expect(page.get_by_role("group", name="Result")).to_contain_text("No such order")
        await expect(page.get_by_role("group", name="Last error")).to_contain_text("404")
        [received] = shop.received
        assert (received.headers["authorization"], received.headers["cookie"]) == ("Bearer shop-secret", "till=9")

    await button(page, "Change risk and access").click()
    await page.get_by_label("Sales").check()
    await page.get_by_role("switch", name="Offer it on").click()
    assert await violations(page) == []
    await button(page, "Save").click()
    await expect(dialog(page, "find_order").first).to_contain_text("Admins and members of Sales")
    await button(page, "Edit the tool").click()
    await page.get_by_label("What it does").fill("Looks an order up.")
    await button(dialog(page, "Edit the tool"), "Save").click()
    row = page.get_by_role("list", name="Tools").get_by_role("listitem")
    await expect(row).to_contain_text("Looks an order up.")
    await expect(row).to_contain_text("On the MCP server")
    await button(page, "Delete").click()
    await button(page.get_by_role("dialog").filter(has_text="Delete this tool?"), "Delete").click()
    await expect(page.get_by_text("No tools yet")).to_be_visible()

    await page.get_by_role("link", name="All services").click()
    assert await violations(page) == []
    await button(page, "Allowed hosts").click()
    await button(page, f"Remove {shop.host}").click()
    await expect(button(page, "Allow this host")).to_be_visible()
    assert await violations(page) == []


async def test_mcp_tool_is_switched_on_and_reports_progress_in_the_portal(page, chat_server):
    async with stockroom_over_http() as url:
        await open_admin(page, "/admin/tools")
        await button(page, "Add a service").click()
        await page.get_by_label("It lists its own tools").check()
        await page.get_by_label("Name", exact=True).fill("Stock")
        await page.get_by_label("Address", exact=True).fill(url)
        await button(page, "Save").click()
        await button(page, "Allow this host").click()
        await page.get_by_role("switch", name="Offer stock_count").click()
        await expect(page.get_by_role("switch", checked=True)).to_have_count(1)
        await button(page, "Change all 6 tools").click()
        await page.get_by_label("Low risk").check()
        await button(page, "Save").click()
        await expect(page.get_by_role("list", name="Tools").get_by_text("Low risk")).to_have_count(6)
        await button(page, "Refresh").click()
        await expect(page.get_by_role("switch", checked=True)).to_have_count(1)

        chat_server.script(Say(calls=[("stock_count", {"item": "lamp"})]), "There are 4172 lamps [1].")
        await page.get_by_role("link", name="Ask a question").click()
        answer = await ask(page, "How many lamps are in stock?")
        await answer.get_by_role("button", name="1 tool call").click()
        await expect(answer.get_by_role("list", name="Steps")).to_contain_text("Counting")


async def test_a2a_agent_lists_its_tool_once_its_host_is_allowed(page):
    async with caterer() as agent:
        await open_admin(page, "/admin/tools")
        await button(page, "Add a service").click()
        await page.get_by_label("Another agent").check()
        await page.get_by_label("Name", exact=True).fill("Kitchen")
        await page.get_by_label("Address", exact=True).fill(agent.url)
        await button(page, "Save").click()
        await page.get_by_role("link", name="All services").click()
        await button(page, "Allowed hosts").click()
        await page.get_by_label("Host", exact=True).fill(agent.url.removeprefix("http://"))
        await button(page, "Allow").click()
        await button(page, "Tools").click()
        row = page.get_by_role("list", name="Tools").get_by_role("listitem").filter(has_text="Feeds the office")
        await expect(row).to_contain_text("New")
        assert await violations(page) == []
        await row.get_by_role("button").click()
        trial = page.get_by_role("region", name="Try it")
        await trial.get_by_role("textbox").first.fill("Hello")
        await button(trial, "Run").click()
        await button(page, "Confirm").click()
        await expect(page.get_by_role("group", name="Result")).to_contain_text("Good day.")
