import pytest
from playwright.async_api import expect

from citewell.server.worker import minding_gaps
from tests.browser.actions import LEAVE, LEAVE_QUESTION, ask, button, open_admin

QUESTION = "Can I bring my dog to work?"
COMMENT = "=It is <b>28</b> since January"


@pytest.mark.slow
async def test_a_guest_rates_and_an_admin_fills_the_gap(page, server, admin):
    await admin.upload("leave.md", LEAVE)
    await page.goto("/")
    turn = await ask(page, LEAVE_QUESTION)
    await button(turn, "Not helpful").click()
    await expect(turn.get_by_label("What was wrong or missing?")).to_be_focused()
    await page.keyboard.type(COMMENT)
    await button(turn, "Send the comment").click()
    await expect(button(turn, "Edit your comment")).to_be_focused()
    await page.reload()
    await expect(button(turn, "Not helpful")).to_have_attribute("aria-pressed", "true")
    await button(turn, "Edit your comment").click()
    await expect(turn.get_by_label("What was wrong or missing?")).to_have_value(COMMENT)
    await page.goto("/")
    await expect(button(await ask(page, QUESTION), "Helpful")).to_be_visible()

    async with minding_gaps(server.backend):
        await open_admin(page, "/admin/feedback")
        gaps = page.get_by_role("list", name="Gaps").get_by_role("listitem")
        await gaps.filter(has_text=LEAVE_QUESTION).locator("summary").click()
        await expect(page.get_by_text(COMMENT)).to_be_visible()
        await button(gaps.filter(has_text=QUESTION), "Write an answer").click()
        dialog = page.get_by_role("dialog")
        await expect(dialog.get_by_label("Collection")).to_have_value("Public")
        await dialog.get_by_label("Answer", exact=True).fill("Only on Fridays.")
        await button(dialog, "Save").click()
        await expect(dialog).to_have_count(0)
        await expect(gaps.filter(has_text=QUESTION)).to_have_count(0)

    await button(gaps.filter(has_text=LEAVE_QUESTION), "Dismiss").click()
    await expect(page.get_by_text("No open gaps")).to_be_visible()
    await page.get_by_label("Status").select_option("Closed")
    await gaps.locator("summary").click()
    await expect(gaps).to_contain_text("Only on Fridays.")
    await button(gaps, "Can I bring my dog to work.md").click()
    await expect(page.locator("mark")).to_have_text("Only on Fridays.")
    await page.keyboard.press("Escape")

    await button(page, "Ratings").click()
    await page.locator("summary").filter(has_text=COMMENT).click()
    async with page.expect_download() as started:
        await page.get_by_role("link", name="Export as CSV").click()
    saved = await (await started.value).path()
    assert f"'{COMMENT}" in saved.read_text("utf-8-sig")

    await button(page, "Written answers").click()
    await button(page, "Edit the answer").click()
    await dialog.get_by_label("Answer", exact=True).fill("Only on Mondays.")
    await button(dialog, "Save").click()
    await expect(page.get_by_role("list", name="Written answers")).to_contain_text("Only on Mondays.")
