import pytest
from playwright.async_api import expect

from citewell.core.config import Config
from citewell.server.app import create_app
from tests.browser.actions import account_menu, ask, button, open_admin, sign_out
from tests.support.pdfs import pdf


@pytest.fixture
def config(tmp_path):
    return Config(home=tmp_path / "home", base_path="/apps/kb")


@pytest.mark.slow
async def test_nothing_leaves_the_base_path(page, server, admin):
    base, requested = f"{server.url}/apps/kb", []
    page.on("request", lambda request: requested.append(request.url))
    await admin.upload("kettle.pdf", pdf("The kettle has a warranty of three years."))

    await page.goto(base)
    answer = await ask(page, "How long is the warranty of the kettle?")
    await expect(answer).to_contain_text("three years")
    assert page.url.startswith(f"{base}/c/")
    await page.reload()
    await button(answer, "Source 1: kettle.pdf").click()
    await expect(page.get_by_role("img", name="Page 1 of kettle.pdf")).to_be_visible()
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Download").click()
    assert (await download.value).url.startswith(f"{base}/api/")
    assert await (await download.value).failure() is None

    await open_admin(page, f"{base}/admin/knowledge")
    assert {cookie["path"] for cookie in await page.context.cookies()} == {"/apps/kb"}
    links = page.get_by_role("navigation").get_by_role("link")
    for address in await links.evaluate_all("links => links.map(link => link.href)"):
        await page.goto(address, wait_until="networkidle")
        addresses = await page.locator("a[href]").evaluate_all("links => links.map(link => link.href)")
        requested += [each for each in addresses if each.startswith(server.url)]
    await sign_out(page)
    await expect(account_menu(page)).to_be_hidden()
    await page.wait_for_url(f"{base}/")

    await page.goto(f"{base}/api/docs")
    await expect(page.get_by_role("link", name="OpenAPI")).to_have_attribute("href", "/apps/kb/api/schema/openapi.json")
    assert create_app(server.backend).openapi_schema.servers[0].url == "/apps/kb"
    assert any(address.endswith(".woff2") for address in requested)
    assert [each for each in requested if not each.startswith(base)] == []
