from io import BytesIO

import pytest
from PIL import Image
from playwright.async_api import expect

from tests.browser.actions import LEAVE, LEAVE_QUESTION, button, forgive, open_admin
from tests.support.server import body

SITE = "<b>Help</b> {desk} | 社内"


async def upload_logo(page, data):
    async with page.expect_file_chooser() as opened:
        await button(page, "Upload a logo").click()
    await (await opened.value).set_files({"name": "logo.png", "mimeType": "image/png", "buffer": data})


async def go_to(page, name):
    await button(page, "Menu").click()
    await page.get_by_role("navigation", name="Main").get_by_role("link", name=name, exact=True).click()


@pytest.mark.slow
async def test_admin_on_a_phone_follows_the_checklist_brands_the_site_and_finds_it_logged(page, admin, faults):
    await admin.upload("leave.md", LEAVE)
    await admin.ask(LEAVE_QUESTION)
    await open_admin(page, "/admin")
    await page.set_viewport_size({"width": 375, "height": 600})
    await expect(page.get_by_role("definition").filter(has_text="100%")).to_be_visible()
    await expect(page.get_by_role("img", name="Questions by day").locator("svg")).to_be_visible()
    await button(page, "Keep guest access on").click()
    await expect(page.get_by_text("3 of 7 done")).to_be_visible()

    await page.get_by_role("link", name="Set your name and logo").click()
    await upload_logo(page, b"<svg/>")
    await expect(page.get_by_role("alert")).to_contain_text("not a PNG")
    picture = BytesIO()
    Image.new("RGB", (64, 64), "red").save(picture, "PNG")
    await upload_logo(page, picture.getvalue())
    await expect(page.get_by_role("link", name="Citewell").locator("img")).to_have_js_property("naturalWidth", 64)
    assert "/api/logo" in await page.locator("link[rel=icon]").get_attribute("href")

    def field(name):
        return page.get_by_role("textbox", name=name)

    await field("Site name").fill(SITE)
    await field("Blocked in questions").fill("(unclosed")
    await field("Passages to keep").fill("21")
    await button(page, "Save").click()
    await expect(page.get_by_text("Enter a whole number from 1 to 20.")).to_be_visible()
    await expect(field("Passages to keep")).to_be_focused()
    await button(page, "Reset “Passages to keep” to its default").click()
    await button(page, "Save").click()
    await expect(field("Blocked in questions")).to_have_attribute("aria-invalid", "true")
    forgive(faults, "400")
    forgive(faults, "415")
    assert body(await admin.get("/api/admin/settings"))["siteName"] == "Citewell"

    await field("Blocked in questions").clear()
    await field("Days to keep").fill("30")
    async with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        await go_to(page, "Logs")
    assert "without saving" in (await asked.value).message
    await button(page, "Save").click()
    await expect(page.get_by_role("dialog").filter(has_text="older than 30 days")).to_be_visible()
    await button(page, "Save and delete").click()
    await expect(page).to_have_title(f"Settings · {SITE}")
    assert body(await admin.get("/api/admin/settings"))["retentionDays"] == 30

    await go_to(page, "Logs")
    await page.get_by_label("Action").select_option(label="Change settings")
    await page.get_by_label("Outcome").select_option(label="Succeeded")
    await expect(page.get_by_text("1 entry")).to_be_visible()
    await page.locator("summary").click()
    await expect(page.locator("pre")).to_contain_text(SITE)
    async with page.expect_download() as started:
        await page.get_by_role("link", name="Export as CSV").click()
    assert len((await (await started.value).path()).read_text().splitlines()) == 2
    assert await page.get_by_role("main").evaluate("main => main.scrollWidth") <= 375

    await page.context.clear_cookies()
    await page.evaluate("localStorage.clear()")
    await page.goto("/sign-in")
    await expect(page.get_by_role("link", name=SITE).locator("img")).to_have_js_property("naturalWidth", 64)
