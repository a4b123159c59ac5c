"""The playground, question sets, their runs, and previews."""

import re

import pytest
from playwright.async_api import expect

from tests.browser.actions import LEAVE, LEAVE_QUESTION, ask, button, forgive, open_admin
from tests.browser.test_accessibility import violations
from tests.support.chat_server import Say, scripted_chat
from tests.support.embeddings import embedding_service
from tests.support.server import body
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

SETS = "/api/admin/evaluation/sets"
OFF_TOPIC = "What is the boiling point of mercury?"


async def leave_set(admin):
    await admin.upload("leave.md", LEAVE)
    path = f"{SETS}/{body(await admin.post(SETS, json={'name': 'Leave'}))['id']}"
    body(await admin.post(f"{path}/questions", json={"question": LEAVE_QUESTION, "answers": ["27 days"]}))
    body(await admin.post(f"{path}/questions", json={"question": OFF_TOPIC, "refusal": True}))
    return path


async def threshold(admin):
    return body(await admin.get("/api/admin/settings"))["answerThreshold"]


def figure(scope, name):
    return scope.locator("dl > div").filter(has=scope.page.get_by_text(name, exact=True)).first


async def test_playground_shows_ranks_and_why_the_gate_decided(page, admin):
    await admin.upload("leave.md", LEAVE)
    await open_admin(page, "/admin/playground")
    gate = page.get_by_role("region", name="The gate's decision")

    await page.get_by_label("Question", exact=True).fill(LEAVE_QUESTION)
    await button(page, "Search").click()
    await expect(gate).to_contain_text("which reaches the answer threshold")
    await expect(gate.get_by_role("row", name="The reader finds an answer in it").first).to_be_visible()
    best = page.get_by_role("group", name="Rank and score at each stage").get_by_role("row").nth(1)
    await expect(best).to_contain_text("Quoted")
    await expect(best.get_by_role("cell")).to_have_text([re.compile(r"^1\D*\d+\.\d{3}")] * 6)
    assert await violations(page) == []

    await page.get_by_label("Question", exact=True).fill(OFF_TOPIC)
    await button(page, "Search").click()
    await expect(gate).to_contain_text("No passage is on the topic")


async def test_admin_fills_a_set_runs_it_and_applies_a_stricter_gate(page, admin, faults):
    await admin.upload("leave.md", LEAVE)
    await open_admin(page, "/admin/evaluation")
    dialog, main = page.get_by_role("dialog"), page.get_by_role("main")
    await button(page, "New question set").click()
    await dialog.get_by_label("Name").fill("Leave")
    await button(dialog, "Save").click()
    await expect(button(page, "Run the set")).to_be_disabled()

    await button(page, "Add a question").click()
    await dialog.get_by_label("Question", exact=True).fill(LEAVE_QUESTION)
    await dialog.get_by_label("Expected words").fill("27 days\n<b>twenty-seven</b>")
    await button(dialog, "Save").click()
    await expect(main).to_contain_text("Expects “27 days” or “<b>twenty-seven</b>”")

    async def send(text):
        file = {"name": "more.csv", "mimeType": "text/csv", "buffer": text.encode()}
        await dialog.get_by_label("File").set_input_files(file)
        await button(dialog, "Import").click()

    await button(page, "Import").click()
    await send("name,answers\nLeave,27\n")
    await expect(dialog.get_by_role("alert")).to_contain_text("no column named “question”")
    forgive(faults, "status of 4")
    await send(f"question,answers\n{OFF_TOPIC},\nWhere is leave booked?,on paper\n")
    await expect(page.get_by_role("list", name="Questions").get_by_role("listitem")).to_have_count(3)
    async with page.expect_download() as download:
        await page.get_by_role("link", name="Export as CSV").click()
    assert OFF_TOPIC in (await (await download.value).path()).read_text()

    await button(page, "Run the set").click()
    await button(dialog, "Run").click()
    await expect(figure(main, "As expected")).to_contain_text("67%2 of 3 · likely 21%–94%")
    missed = page.get_by_role("list", name="Answers").get_by_role("listitem")
    await expect(missed).to_have_text([re.compile("lacks the expected words.*staff portal", re.DOTALL)])

    strictness = page.get_by_role("form", name="How strict should the gate be?")
    await expect(strictness.get_by_role("img").get_by_text("This run")).to_be_visible()
    await expect(button(strictness, "Apply this threshold")).to_be_disabled()
    assert await violations(page) == []
    await strictness.get_by_role("slider").press("Home")
    await expect(figure(strictness, "Wrong answers").locator("dd")).to_have_text(["-1", "0"])
    await button(strictness, "Apply this threshold").click()
    await expect(page.get_by_text("The answer threshold is now")).to_be_visible()
    assert (await admin.ask(LEAVE_QUESTION))["outcome"] == "not_found"

    await strictness.get_by_role("img").get_by_text("This run").click(force=True)
    await expect(figure(strictness, "Right answers").locator("dd")).to_have_text(["1"])
    await missed.get_by_role("link", name="See why").click()
    await expect(page.get_by_role("region", name="The gate's decision")).to_contain_text("below the answer threshold")


async def test_admin_stops_a_run_and_deletes_one_that_is_under_way(page, admin, chat_server, faults):
    path = await leave_set(admin)
    body(await admin.post(f"{path}/questions", json={"question": "Where is leave booked?", "answers": ["portal"]}))

    def reply(request):
        is_first = LEAVE_QUESTION in request.text
        return "Every employee gets 27 days of annual leave a year [1]." if is_first else Say(hang=True)

    async def run_until_the_model_hangs():
        asked = len(chat_server.asked())
        await button(page, "Run the set").click()
        await button(dialog, "Run").click()
        await eventually(lambda: len(chat_server.asked()) == asked + 2)
        return chat_server.asked()[-1]

    chat_server.replies["answer"] = reply
    await open_admin(page, "/admin/evaluation")
    dialog, main = page.get_by_role("dialog"), page.get_by_role("main")
    await main.get_by_role("link", name="Leave").click()

    hanging = await run_until_the_model_hangs()
    await button(page, "Stop").click()
    await expect(main).to_contain_text("Cancelled")
    await expect(button(page, "Stop")).to_have_count(0)
    await expect(figure(main, "As expected")).to_contain_text("1 of 1")
    await expect(main.get_by_role("region", name="Answers")).to_contain_text("None so far")
    await eventually(hanging.closed.is_set)

    await main.get_by_role("link", name="Leave").click()
    hanging = await run_until_the_model_hangs()
    await button(page, "Delete the run").click()
    await button(dialog, "Delete").click()
    await expect(page.get_by_role("list", name="Runs").get_by_role("listitem")).to_have_text([re.compile("Cancelled")])
    await eventually(hanging.closed.is_set)
    # The page may ask after the run once more as it goes.
    forgive(faults, "status of 404")


async def test_admin_adds_chat_turns_to_sets(page, admin):
    await admin.upload("leave.md", LEAVE)
    await page.goto("/")
    answer = await ask(page, LEAVE_QUESTION)
    await expect(button(answer, "Copy")).to_be_visible()
    await expect(button(answer, "Add to a question set")).to_have_count(0)

    await open_admin(page)
    await page.goto("/")
    refusal = await ask(page, OFF_TOPIC)
    await button(refusal, "Add to a question set").click()
    await button(refusal, "Added to “From chat” · Edit").click()
    dialog = page.get_by_role("dialog")
    await expect(dialog.get_by_label("It should get")).to_have_value("refusal")
    await dialog.get_by_label("It should get").select_option("document")
    await dialog.get_by_label("Expected document").fill("metals.md")
    await button(dialog, "Save").click()
    await expect(dialog).to_have_count(0)

    body(await admin.post(SETS, json={"name": "Leave"}))
    answer = await ask(page, LEAVE_QUESTION)
    await button(answer, "Add to a question set").click()
    await page.get_by_role("menuitem", name="Leave").click()
    await expect(button(answer, "Added to “Leave” · Edit")).to_be_visible()

    sets = body(await admin.get(SETS))["items"]
    (first,), (second,) = [body(await admin.get(f"{SETS}/{each['id']}/questions"))["items"] for each in sets]
    assert (first["question"], first["document"], first["refusal"]) == (OFF_TOPIC, "metals.md", False)
    assert (second["question"], "27" in second["answers"][0]) == (LEAVE_QUESTION, True)


async def test_a_setting_is_previewed_before_it_is_applied(page, admin):
    before = await threshold(admin)
    await open_admin(page, "/admin/settings")
    panel = page.get_by_role("dialog", name="Which answers would change?")
    await page.get_by_label("Answer threshold", exact=True).fill("45")
    await page.get_by_label("Answer threshold", exact=True).blur()
    await button(page, "Preview").click()
    await expect(panel).to_contain_text("A preview needs a set with questions")
    await button(panel, "Close").click()

    await leave_set(admin)
    await button(page, "Preview").click()
    await button(panel, "Start the preview").click()
    await expect(figure(panel, "Worse").locator("dd").first).to_have_text("1")
    changed = panel.get_by_role("list", name="Answers").get_by_role("listitem")
    await expect(changed).to_have_text([re.compile("Before.*Right.*27 days.*With the change.*Refused", re.DOTALL)])
    assert await violations(page) == []
    assert await threshold(admin) == before

    await button(panel, "Apply the change").click()
    await expect(button(page, "Preview")).to_have_count(0)
    assert await threshold(admin) == 45


async def test_a_chat_model_is_previewed_before_it_is_connected(page, admin, server):
    await leave_set(admin)
    async with scripted_chat() as service:
        service.script("Every employee gets 27 days of annual leave a year [1].")
        await open_admin(page, "/admin/models")
        card = page.get_by_role("form", name="Chat model")
        panel = page.get_by_role("dialog", name="Which answers would change?")
        await button(card, "Connect a model").click()
        await card.get_by_label("Model", exact=True).fill("scripted")
        await card.get_by_label("Address").fill(service.url)
        await card.get_by_label("API key").fill("sk-0123456789abcdef")
        await button(card, "Preview").click()
        await button(panel, "Start the preview").click()
        await expect(figure(panel, "Chat model")).to_contain_text("scripted")
        await expect(figure(panel, "Worse").locator("dd").first).to_have_text("0")
        assert service.asked()
        assert await server.backend.models.chat() is None

        await button(panel, "Apply the change").click()
        await expect(button(card, "Preview without it")).to_be_visible()
        assert await server.backend.models.chat()


async def test_a_search_preset_is_previewed_on_an_index_of_its_own(page, admin):
    async with embedding_service() as service:
        form = {"provider": "openai", "baseUrl": service.url, "model": "alpha-64", "apiKey": "sk-0123456789abcdef"}
        body(await admin.put("/api/admin/ai/embedding", json=form))
        await leave_set(admin)
        await open_admin(page, "/admin/models")
        panel = page.get_by_role("dialog", name="Which answers would change?")
        await button(page, "Preview: English (default)").click()
        await button(panel, "Start the preview").click()
        await expect(figure(panel, "Embedding model")).to_contain_text("MiniLM")
        await expect(figure(panel, "Worse").locator("dd").first).to_have_text("0")
        assert body(await admin.get("/api/admin/ai"))["embedding"]["model"] == "alpha-64"
