import gzip
import re
from contextlib import asynccontextmanager

import pytest
from playwright.async_api import expect

from citewell.core.config import Config
from examples.widget.host import create_shop
from tests.browser.actions import button, open_admin
from tests.support.chat_server import Say
from tests.support.loopback import on_loopback
from tests.support.server import body
from tests.support.widgets import add_widget, change_widget

RETURNS = "# Returns\n\nYou have 30 days to return a lamp. We pay the postage.\n"
QUESTION = "How many days do I have to return a lamp?"


class Shop:
    """The example, and beside it a refunds service for a tool to call."""

    def __init__(self):
        self.app = self.url = self.widget = None
        self.refunds = []

    async def __call__(self, scope, receive, send):
        if scope["path"] != "/refunds":
            return await self.app(scope, receive, send)
        self.refunds.append((await receive())["body"])
        await send({"type": "http.response.start", "status": 200, "headers": []})
        return await send({"type": "http.response.body", "body": b"The refund was sent."})


@asynccontextmanager
async def open_shop(admin, citewell_url, risk="high"):
    shop = Shop()
    async with on_loopback(shop) as shop.url:
        body(await admin.patch("/api/admin/settings", json={"toolHosts": [shop.url]}))
        services = "/api/admin/tool-services"
        service = body(await admin.post(services, json={"name": "shop", "kind": "http", "url": shop.url}))
        for name in ("refund", "not_granted"):
            tool = {"name": name, "description": "Refunds an order.", "method": "POST", "path": "/refunds"}
            tool |= {"risk": risk, "parameters": [{"name": "order"}]}
            body(await admin.post(f"{services}/{service['id']}/tools", json=tool))
            body(await admin.patch(f"/api/admin/tools/{name}", json={"visibility": "signed-in"}))
        await admin.upload("returns.md", RETURNS, "Help")
        shop.widget = await add_widget(admin, origins=[shop.url], collections=["Help"], tools=["refund"])
        shop.app = create_shop(citewell_url, shop.widget["id"], shop.widget["secret"])
        yield shop


@pytest.fixture
def config(tmp_path, request):
    return Config(home=tmp_path / "home", base_path=getattr(request, "param", ""))


@pytest.fixture
async def tab(browser, faults):
    async with await browser.new_context(reduced_motion="reduce") as context:
        page = await context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        yield page
    assert faults == []


async def ask(tab, question):
    await expect(button(tab, "Send")).to_be_visible()
    await tab.get_by_label("Your question").fill(question)
    await tab.get_by_label("Your question").press("Enter")
    return tab.get_by_role("article").filter(has_text=question)


async def test_the_example_shop_on_a_second_origin(server, admin, chat_server, tab, faults):
    assert len(gzip.compress((await admin.get("/widget.js")).content)) < 60_000
    chat_server.script(*["You have 30 days to return a lamp [1]."] * 2)
    async with open_shop(admin, server.url) as shop:
        [cited] = (await admin.ask(QUESTION))["citations"]
        await tab.goto(shop.url)
        await button(tab, "Ask the assistant").press("Enter")
        answer = await ask(tab, QUESTION)
        await expect(button(tab, "Send")).to_be_visible()
        await button(answer, f"Source 1: {cited['document']}").click()
        await expect(answer.locator("blockquote")).to_have_text(cited["quote"])
        offered = chat_server.asked()[-1]
        assert "400 lumens" in offered.text
        assert {"get_page_info", "show_notification", "add_to_basket", "refund"} <= set(offered.tools)
        assert not [name for name in offered.tools if re.search("storage|cookie|not_granted", name)]

        chat_server.script(
            Say(calls=[("add_to_basket", {"count": 2})]), Say(calls=[("refund", {"order": "A-17"})]), "Done."
        )
        answer = await ask(tab, "Add two, and refund order A-17")
        await expect(answer.get_by_role("group", name="refund")).to_contain_text('"order": "A-17"')
        await expect(tab.locator("#basket")).to_have_text("2")
        await expect(answer.locator(".answer")).to_have_count(0)
        assert "inBasket" in chat_server.asked()[-1].text
        await tab.reload()
        await expect(answer).to_contain_text("Waiting for an approver")
        [waiting] = body(await admin.get("/api/inputs", params={"state": "pending"}))["items"]
        assert "Demo customer" in waiting["asker"]
        assert shop.refunds == []
        body(await admin.post(f"/api/inputs/{waiting['id']}", json={"accept": True}))
        await expect(answer).to_contain_text("Used refund")
        assert len(shop.refunds) == 1
        await expect(tab.locator("#basket")).to_have_text("0")
        await expect(button(tab, "Send")).to_be_visible()
        assert await tab.context.cookies() == []
        assert faults == []

        await change_widget(admin, shop.widget, origins=["https://elsewhere.example"])
        await tab.reload()
        await expect(tab.get_by_role("alert")).to_contain_text("not set up for this site")
        assert any("CORS" in fault for fault in faults)
        faults.clear()


@pytest.mark.slow
@pytest.mark.parametrize("config", ["/kb"], indirect=True)
async def test_confirming_stopping_and_a_broken_stream(server, admin, chat_server, tab):
    async with open_shop(admin, f"{server.url}/kb", risk="medium") as shop:
        await tab.goto(shop.url)
        await button(tab, "Ask the assistant").click()
        for choice, ending, count in [("Decline", "was not allowed", 0), ("Allow", "Used refund", 1)]:
            chat_server.script(Say(calls=[("refund", {"order": "A\u202e17"})]), "Done.")
            answer = await ask(tab, f"Refund it, and I will {choice.lower()} that")
            await expect(answer).to_contain_text(r'"order": "A\u202E17"')
            await button(answer, choice).click()
            await expect(answer).to_contain_text(ending)
            assert len(shop.refunds) == count

        chat_server.script(Say(calls=[("refund", {"order": "B"})]))
        answer = await ask(tab, "Refund another")
        await expect(button(answer, "Allow")).to_be_enabled()
        await button(tab, "Stop").click()
        await expect(answer).to_contain_text("You stopped this answer.")
        await button(tab, "New conversation").click()

        await tab.evaluate("""() => {
            const whole = fetch
            window.fetch = async (url, init) => {
                const response = await whole(url, init)
                if (!url.includes('/chat/stream')) return response
                return new Response((await response.body.getReader().read()).value)
            }
        }""")
        chat_server.script(Say("You have 30 days to return a lamp [1].", pause=0.05))
        answer = await ask(tab, QUESTION)
        await expect(answer.locator(".answer")).to_have_text(re.compile(r"^You have 30 days to return a lamp 1\.$"))
        await tab.get_by_label("Your question").press("Escape")
        await expect(button(tab, "Ask the assistant")).to_be_focused()
        assert len(shop.refunds) == 1


@pytest.mark.slow
async def test_the_client_without_an_interface_runs_browser_tools(server, admin, chat_server, tab):
    async with open_shop(admin, server.url) as shop:
        await tab.goto(shop.url)
        calls = [("set_local_storage", {"key": "size", "value": "L"}), ("get_cookie", {"name": "region"})]
        chat_server.script(Say(calls=calls), "You have 30 days to return a lamp [1].")
        answer = await tab.evaluate(
            """async ([url, widget, question]) => {
                document.cookie = 'region=north=east'
                const { createClient, browserTools } = await import(`${url}/client.js`)
                const token = async () => (await fetch('/citewell-token')).text()
                const tools = browserTools({ storage: true, cookies: true })
                return createClient({ url, widget, token, tools }).ask(question)
            }""",
            [server.url, shop.widget["id"], QUESTION],
        )

        assert [citation["document"] for citation in answer["citations"]] == ["returns.md"]
        assert await tab.evaluate("({ ...localStorage })") == {"size": "L"}
        assert "north=east" in chat_server.asked()[-1].text


@pytest.mark.slow
async def test_the_consoles_script_tag_works_as_it_is(server, admin, page, tab):
    await admin.upload("returns.md", RETURNS, "Help")
    html = []

    async def site(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/html")]})
        await send({"type": "http.response.body", "body": "".join(html).encode()})

    async with on_loopback(site) as url:
        await open_admin(page, "/admin/widgets")
        await button(page, "New widget").click()
        await page.get_by_label("Name", exact=True).fill("Shop help")
        await page.get_by_label("Sites").fill(f" {url}/ \n")
        await page.get_by_role("checkbox", name="Help").check()
        await page.get_by_role("switch").click()
        await button(page, "Save").click()
        await expect(page.get_by_role("group", name="Signing secret of Shop help")).to_be_visible()
        tag = await page.get_by_role("group", name="Script tag of Shop help").locator("code").inner_text()
        html += ['<!doctype html><div id="help"></div>', tag.replace(" defer", ' data-target="#help"')]

        await tab.goto(url)
        await expect(tab.get_by_role("heading", name="Shop help")).to_be_visible()
        answer = await ask(tab, QUESTION)
        await expect(answer.locator("mark")).to_contain_text("30")
