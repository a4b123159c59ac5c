import asyncio

import pytest
from playwright.async_api import expect

from tests.browser.actions import LEAVE, LEAVE_QUESTION, ask, button, choose_files, document_row, forgive, open_admin
from tests.support.pdfs import pdf
from tests.support.server import body


async def test_first_admin_uploads_asks_and_opens_the_citation(page):
    await open_admin(page)
    warranty = pdf("Thank you for choosing the kettle.", "The kettle has a warranty of three years. Keep the receipt.")
    await choose_files(page, {"leave.md": LEAVE.encode(), "kettle.pdf": warranty})
    await expect(document_row(page, "leave.md")).to_contain_text("Ready")
    await expect(document_row(page, "kettle.pdf")).to_contain_text("Ready")

    await page.get_by_role("link", name="Ask a question").click()
    answer = await ask(page, LEAVE_QUESTION)
    await expect(answer.locator("mark")).to_contain_text("27")
    await expect(answer.get_by_role("region", name="Sources")).to_contain_text("Leave › Annual leave")

    await button(answer, "Source 1: leave.md").click()
    passage = page.get_by_role("complementary", name="Passage")
    await expect(passage.locator("mark")).to_have_text("Every employee gets 27 days of annual leave a year.")
    await expect(passage).to_contain_text("Bank holidays come on top.")
    await page.keyboard.press("Escape")
    await expect(passage).to_be_hidden()
    await expect(button(answer, "Source 1: leave.md")).to_be_focused()

    await button(answer, "Copy").click()
    assert "[1] leave.md" in await page.evaluate("navigator.clipboard.readText()")

    answer = await ask(page, "How long is the warranty of the kettle?")
    await expect(answer.get_by_role("region", name="Sources")).to_contain_text("Page 2")


@pytest.mark.slow
async def test_guest_on_a_phone_is_told_what_is_not_there(page, admin):
    await admin.upload("leave.md", LEAVE)
    await admin.upload("pay.md", "The director earns 90,000 euros a year.", collection="Private")
    await page.set_viewport_size({"width": 375, "height": 700})
    await page.goto("/")

    answer = await ask(page, "How much does the director earn a year?")
    await expect(answer.get_by_role("heading", name="Not found")).to_be_visible()
    await expect(answer).not_to_contain_text("90,000")
    await answer.get_by_role("region", name="Nearest passages, not an answer").get_by_role("button").first.click()
    passage = page.get_by_role("dialog", name="Passage")
    await expect(passage).to_contain_text("27 days")
    await expect(page.locator("mark")).to_have_count(0)
    assert await page.evaluate("document.documentElement.scrollWidth") == 375


@pytest.mark.slow
async def test_picker_narrows_the_search_to_a_collection(page, admin):
    await admin.upload("leave.md", LEAVE, collection="Staff")
    await admin.upload("kettle.md", "The kettle has a warranty of three years.", collection="Products")
    await page.goto("/")
    await page.get_by_label("Collections to search").click()
    await page.get_by_text("Products", exact=True).click()

    answer = await ask(page, LEAVE_QUESTION)
    await expect(answer.get_by_role("heading", name="Not found")).to_be_visible()


@pytest.mark.slow
async def test_conversation_is_kept_paged_renamed_and_deleted(page, guest):
    await page.goto("/")
    await expect(await ask(page, "Hello")).to_contain_text("Ask me a question")
    await page.wait_for_url("**/c/*")
    for _ in range(20):
        await guest.ask("Thanks", conversationId=page.url.rpartition("/")[2])

    await page.reload()
    await expect(page.get_by_role("article")).to_have_count(20)
    await button(page, "Show earlier questions").click()
    await expect(page.get_by_role("article")).to_have_count(21)
    await expect(page.get_by_role("article").first).to_contain_text("Ask me a question")

    await page.get_by_role("link", name="Hello").hover()
    await button(page, "Rename Hello").click()
    await page.get_by_label("Title").fill("Manners")
    await button(page, "Save").click()
    await expect(page).to_have_title("Manners · Citewell")

    await page.reload()
    await page.get_by_role("link", name="Manners").hover()
    await button(page, "Delete Manners").click()
    await button(page, "Delete").click()
    await expect(page.get_by_role("heading", name="What would you like to know?")).to_be_visible()
    await page.reload()
    await expect(page.get_by_text("Your questions will appear here.")).to_be_visible()


@pytest.mark.slow
async def test_cut_stream_is_resumed_from_its_last_event(page, admin):
    await admin.upload("leave.md", LEAVE)

    async def cut_after_two_events(route):
        response = await route.fetch()
        await route.fulfill(response=response, body="\n\n".join([*(await response.text()).split("\n\n")[:2], ""]))

    await page.route("**/api/chat/stream", cut_after_two_events)
    await page.goto("/")
    async with page.expect_request("**/events") as resumed:
        answer = await ask(page, LEAVE_QUESTION)
    assert (await resumed.value).headers["last-event-id"] == "2"
    await expect(answer.locator("mark")).to_contain_text("27")


@pytest.mark.slow
async def test_slow_answer_shows_its_stages_survives_a_reload_and_stops(page, admin, models, monkeypatch):
    await admin.upload("leave.md", LEAVE)
    monkeypatch.setattr(models, "reader", asyncio.Event().wait)
    await page.goto("/")

    answer = await ask(page, LEAVE_QUESTION)
    await expect(answer).to_contain_text("Read for the answer In progress")
    await page.wait_for_url("**/c/*")
    await page.reload()
    await expect(answer).to_contain_text("Rerank the passages Done")
    await button(page, "Stop").click()
    await expect(answer).to_contain_text("You stopped this answer.")


@pytest.mark.slow
async def test_refused_question_stays_in_the_box(page, admin, faults):
    body(await admin.patch("/api/admin/settings", json={"guestQuestionsPerMinute": 1}))
    await page.goto("/")
    await expect(await ask(page, "Hello")).to_contain_text("Ask me a question")

    await ask(page, LEAVE_QUESTION)
    await expect(page.get_by_role("alert")).to_be_visible()
    await expect(page.get_by_label("Your question")).to_have_value(LEAVE_QUESTION)
    forgive(faults, "429")


async def test_markup_in_names_documents_and_questions_stays_text(page, admin):
    tag = "<img src=x onerror=alert(1)>"
    name = f"{tag}{{{{7+7}}}}.txt"
    sentence = f"Every employee gets 27 days of annual leave, see {tag} and ![chart](/chart.png) and [this](/api/x)."
    await admin.upload(name, sentence, collection=tag)
    injected = page.locator("img:not([src='/favicon.svg']), a[href='/api/x']")

    await open_admin(page)
    await button(page, name).click()
    await expect(page.get_by_role("dialog", name="Passages")).to_contain_text(sentence)
    await expect(injected).to_have_count(0)

    await page.goto("/")
    answer = await ask(page, LEAVE_QUESTION)
    await expect(answer.get_by_role("paragraph").filter(has=page.locator("mark"))).to_contain_text(sentence)
    await button(answer, f"Source 1: {name}").click()
    await expect(page.get_by_role("complementary", name="Passage").locator("mark")).to_have_text(sentence)
    await expect(await ask(page, tag)).to_contain_text(tag)
    await expect(injected).to_have_count(0)
