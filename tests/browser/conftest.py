"""Chromium on the built web app. A test fails if the page logs an error or reaches for another host."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

from citewell.server.web_app import FOLDER
from tests.support.recorder import recording
from tests.support.server import body


@pytest.fixture(scope="session")
async def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "The browser tests need Chromium on PATH."
    assert (FOLDER / "index.html").is_file(), "Build the web app first: npm run build, in frontend/."
    expect.set_options(timeout=30_000)
    # Drawing with an emulated GPU takes a whole core.
    options = {"executable_path": chromium, "args": ["--disable-gpu", "--disable-software-rasterizer"]}
    async with async_playwright() as playwright, await playwright.chromium.launch(**options) as browser:
        yield browser


@pytest.fixture
def faults():
    """What the browser has complained of. A test that provokes a complaint removes it."""
    return []


@pytest.fixture
async def page(browser, server, faults):
    async with await browser.new_context(
        base_url=server.url,
        viewport={"width": 1280, "height": 800},
        locale="en-GB",
        reduced_motion="reduce",
        permissions=["clipboard-read", "clipboard-write"],
    ) as context:
        context.set_default_timeout(30_000)
        page = await context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        yield page
    assert faults == []


@pytest.fixture
async def shop(admin):
    """Has one tool, `refund`, which needs a confirmation."""
    async with recording() as shop:
        shop.answer("/refunds", body=b"The refund was sent to the customer.")
        body(await admin.patch("/api/admin/settings", json={"toolHosts": [shop.host]}))
        service = body(
            await admin.post("/api/admin/tool-services", json={"name": "Shop", "kind": "http", "url": shop.url})
        )
        definition = {
            "name": "refund",
            "description": "Pays an order back to the customer.",
            "method": "POST",
            "path": "/refunds",
            "parameters": [{"name": "order", "type": "integer"}, {"name": "note"}],
        }
        body(await admin.post(f"/api/admin/tool-services/{service['id']}/tools", json=definition))
        body(await admin.patch("/api/admin/tools/refund", json={"visibility": "public"}))
        yield shop
