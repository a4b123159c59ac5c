"""The demo plan, as a newcomer finds it."""

import pytest
from playwright.async_api import expect

from citewell.server.demo import load_demo
from tests.browser.actions import ask, button, open_admin

pytestmark = pytest.mark.slow


async def test_a_guest_names_the_demo_plan_and_only_presses_buttons(server, page):
    await load_demo(server.backend)
    await page.goto("/")
    link = (await ask(page, "Run customer visit")).get_by_role("link", name="Open its form")
    await expect(link).to_be_visible()
    await page.goto(await link.get_attribute("href"))
    await button(page, "Run").click()
    await expect(page.get_by_label("Nights")).to_be_visible()
    await page.get_by_label("Nights").press("Enter")
    await expect(page.get_by_text("Purpose: Renewal. Nights: 2.").first).to_be_visible()

    await open_admin(page, "/admin/tools")
    await button(page, "customer_visit").click()
    await expect(page.get_by_role("switch", name="Offer customer_visit")).to_have_count(0)
    await page.get_by_role("link", name="Open the plan").click()
    await expect(page.get_by_label("Name", exact=True).first).to_have_value("Customer visit")
