"""axe-core, with all of its default rules, on the pages as they are served."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.browser.actions import LEAVE, LEAVE_QUESTION, account_menu, ask, button, open_admin
from tests.support.business import business_databases
from tests.support.shop import add_source

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"
SALES = (
    "CREATE TABLE sales (id INTEGER PRIMARY KEY, region TEXT, amount INTEGER)",
    "INSERT INTO sales VALUES (1, 'North', 12), (2, 'South', 9)",
)
# A colour halfway through a transition is not one that people read.
RUN = """async () => {
    const passing = document.getAnimations().filter(({ effect }) => effect.getTiming().iterations !== Infinity)
    await Promise.allSettled(passing.map(({ finished }) => finished))
    return (await axe.run({ resultTypes: ['violations'] })).violations
}"""


async def violations(page, schemes=("light", "dark")):
    await expect(page.get_by_role("status", name="Loading")).to_have_count(0)
    # Through the debugger, which the page's content security policy does not govern.
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(AXE.read_text())
    found = []
    for scheme in schemes:
        await page.emulate_media(color_scheme=scheme)
        await expect(page.locator("html")).to_have_css("color-scheme", scheme)
        found += [
            f"{page.url} ({scheme}) {rule['id']}: {node['html'][:200]} {node['failureSummary']}"
            for rule in await page.evaluate(RUN)
            for node in rule["nodes"]
            if node["impact"] in {"serious", "critical"}
        ]
    return found


async def test_portal_and_sign_in_are_accessible(page):
    await page.goto("/")
    await expect(page.get_by_label("Your question")).to_be_visible()
    found = await violations(page)
    await page.get_by_role("link", name="Sign in", exact=True).click()
    await expect(page.get_by_label("Username")).to_be_visible()
    found += await violations(page)
    assert not found, "\n".join(found)

    await page.evaluate("document.querySelector('main').append(document.createElement('input'))")
    assert "label" in "".join(await violations(page, ["dark"])), "A field without a label went unnoticed."


@pytest.mark.slow
async def test_quoted_answer_is_accessible(page, admin):
    await admin.upload("leave.md", LEAVE)
    await page.goto("/")
    answer = await ask(page, LEAVE_QUESTION)
    await button(answer, "Source 1: leave.md").click()
    await expect(page.get_by_role("complementary", name="Passage").locator("mark")).to_be_visible()
    found = await violations(page)
    assert not found, "\n".join(found)


@pytest.mark.slow
async def test_data_answer_is_accessible(request, page, admin, config, chat_server):
    async with business_databases(request, None, config.home / "databases") as business:
        url = await business.make("sqlite", *SALES)
    await add_source(admin, url, allowedTables=["sales"], deniedColumns=[], visibility="public")
    chat_server.script("SELECT region, SUM(amount) AS total FROM sales GROUP BY region", purpose="sql")
    chat_server.script("South has a total of 9 [1].")
    await page.goto("/")
    await page.get_by_label("Where to look").select_option(label="Shop")
    answer = await ask(page, "total amount by region")
    await expect(button(answer, "Copy")).to_be_visible()
    await expect(answer.get_by_role("img", name="Bar chart").get_by_text("North")).to_be_visible()
    found = await violations(page)
    assert not found, "\n".join(found)


@pytest.mark.slow
async def test_every_page_of_the_console_is_accessible(page, admin):
    await admin.upload("leave.md", LEAVE)
    await admin.ask(LEAVE_QUESTION)
    await open_admin(page)
    links = await page.get_by_role("navigation", name="Main").locator("a[href^='/admin/']").all()
    assert len(links) >= 6
    found = []
    for link in links:
        await link.click()
        await expect(page.get_by_role("heading", level=1)).to_have_text(await link.inner_text())
        found += await violations(page)

    await account_menu(page).click()
    await page.get_by_role("link", name="Profile").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Profile")
    await page.set_viewport_size({"width": 375, "height": 600})
    found += await violations(page)
    await button(page, "Menu").click()
    found += await violations(page)
    assert not found, "\n".join(found)
