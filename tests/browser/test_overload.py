import asyncio

import pytest
from playwright.async_api import expect

from citewell.core.config import Config
from citewell.core.sayings import catalogue
from tests.browser.actions import LEAVE, LEAVE_QUESTION, ask, button, forgive
from tests.browser.test_widget import open_shop
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def config(tmp_path):
    return Config(home=tmp_path / "home", max_answers=1)


@pytest.fixture
async def occupant(server):
    async def occupy():
        await server.backend.intake.admit()
        await asyncio.Event().wait()

    task = asyncio.create_task(occupy())
    await eventually(lambda: server.backend.intake.in_hand)
    yield task
    task.cancel()


async def expect_refusal(page):
    await ask(page, LEAVE_QUESTION)
    await expect(page.get_by_text(catalogue("en")["busy"])).to_be_visible()
    await expect(page.get_by_label("Your question")).to_have_value(LEAVE_QUESTION)


async def test_the_portal_says_that_the_server_is_busy_and_keeps_the_question(admin, page, faults, occupant):
    await admin.upload("leave.md", LEAVE)
    await page.goto("/")
    await expect_refusal(page)
    forgive(faults, "503")
    occupant.cancel()
    await expect(await ask(page, LEAVE_QUESTION)).to_contain_text("27 days")


async def test_the_widget_does_so_too(server, admin, browser, occupant):
    async with open_shop(admin, server.url) as shop, await browser.new_context(reduced_motion="reduce") as context:
        page = await context.new_page()
        await page.goto(shop.url)
        await button(page, "Ask the assistant").click()
        await expect_refusal(page)
