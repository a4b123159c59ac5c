"""Running a plan from the portal, following it, and answering what it waits for."""

import json
import re

import pytest
from playwright.async_api import expect

from citewell.server.demo import load_demo
from tests.browser.actions import LEAVE, LEAVE_QUESTION, ask, button, choose_files, forgive, open_admin, submit_password
from tests.browser.test_accessibility import violations
from tests.browser.test_approvals import PASSWORD, card_in
from tests.support.chat_server import Say
from tests.support.server import body

pytestmark = pytest.mark.slow

SIGN_OFF = {"id": "sign", "title": "Sign off", "form": "Sign it off", "fields": [{"name": "note", "label": "Note"}]}


async def publish(admin, name, *steps, **fields):
    plan = {"name": name, "published": True, "visibility": "public", "steps": steps} | fields
    return body(await admin.post("/api/admin/plans", json=plan))["id"]


def step(page, title):
    return page.get_by_role("list", name="Steps", exact=True).get_by_role("button", name=re.compile(f"^{title}"))


def details(page):
    return page.get_by_label("Details of the step")


def result(page):
    return page.get_by_role("region", name="Result of the run")


def status(page, word):
    return page.get_by_role("status").filter(has_text=re.compile(f"^{word}$"))


async def test_newcomer_runs_the_demo_plan(server, page):
    await load_demo(server.backend)
    await page.goto("/")
    await page.get_by_role("link", name="Run a plan").click()
    await expect(page.get_by_role("list", name="All plans")).to_contain_text("Prepares a trip")
    found = await violations(page)
    await page.get_by_role("link", name="Customer visit").click()
    await expect(page.get_by_label("Year of the sales")).to_have_value("2024")
    await page.get_by_label("City").select_option("London")
    found += await violations(page)
    await button(page, "Run").click()

    form = page.get_by_role("region", name="Form: Your trip to London")
    await expect(form).to_contain_text("Needs your answer")
    await page.reload()
    await expect(status(page, "Waiting")).to_be_visible()
    await form.get_by_label("Nights").fill("3")
    found += await violations(page)
    await button(form, "Submit").press("Enter")
    await expect(result(page)).to_contain_text("Nights: 3")
    await expect(result(page).get_by_role("group", name="Structured result")).to_contain_text("cityLondon")
    await expect(form).to_contain_text("Submitted")

    await step(page, "Add up").click()
    await expect(details(page)).to_contain_text("Total revenue in Germany in 2024")
    for place in (details(page), result(page)):
        async with page.expect_download() as export:
            await place.get_by_role("link", name=re.compile("CSV")).click()
        assert "revenue" in (await (await export.value).path()).read_text().lower()
    await step(page, "Look up").click()
    await page.reload()
    await expect(details(page)).to_contain_text("What is the hotel limit in London?")
    found += await violations(page)
    await details(page).get_by_role("group", name="Sources").get_by_role("button").first.click()
    await expect(page.get_by_role("dialog")).to_contain_text("London")
    await page.keyboard.press("Escape")

    await page.set_viewport_size({"width": 360, "height": 740})
    await button(details(page), "Close").click()
    assert await page.evaluate("[...document.querySelectorAll('.scroller')].every(e => e.scrollWidth <= e.clientWidth)")
    await button(page, "Run again").click()
    await expect(page.get_by_label("City")).to_have_value('"London"')
    assert not found, "\n".join(found)


async def test_admin_tries_an_unpublished_plan_with_a_file_and_mends_its_fields(page, admin, faults):
    parameters = [
        {"name": "day", "label": "First day", "type": "date"},
        {"name": "days", "label": "Days", "type": "integer"},
    ]
    plan = await publish(admin, "Leave", {"ask": LEAVE_QUESTION}, parameters=parameters, published=False)
    await open_admin(page, f"/sign-in?next=/plans/{plan}")
    await expect(page.get_by_role("note")).to_contain_text("not published")
    await button(page, "Run").click()
    await expect(page.get_by_label("First day")).to_be_focused()
    await expect(page.get_by_label("Days")).to_have_accessible_description("Fill this in.")

    await page.get_by_label("First day").fill("2026-03-31")
    await page.get_by_label("Days").fill("9007199254740993")
    await choose_files(page, {"leave.md": LEAVE.encode(), "broken.pdf": b"\x00\x01 not a PDF"})
    await button(page, "Run").click()
    await expect(page.get_by_role("alert")).to_contain_text("broken.pdf")
    await button(page, "Remove broken.pdf").click()
    await button(page, "Run").click()
    await expect(page.get_by_label("Days")).to_have_accessible_description(re.compile("Give a number between"))
    forgive(faults, "status of 4")

    await page.get_by_label("Days").fill("5")
    await expect(page.get_by_role("alert")).to_have_count(0)
    await button(page, "Run").click()
    await expect(result(page)).to_contain_text("27 days")
    await expect(page.get_by_role("group", name="Parameters")).to_contain_text("2026-03-31")
    await result(page).get_by_role("button", name=re.compile("^1 leave.md")).click()
    await expect(page.get_by_role("complementary")).to_contain_text("27 days")


async def test_sub_plans_call_is_declined_retried_and_confirmed_across_a_lost_connection(page, admin, faults, shop):
    refund = {"title": "Pay back", "tool": "refund", "arguments": {"order": 7, "note": "<img src=x>"}}
    await publish(admin, "Refund", refund, toolName="pay_back")
    plan = await publish(admin, "Complaint", {"title": "Settle", "plan": "pay_back"}, SIGN_OFF | {"after": ["step1"]})
    await page.goto(f"/plans/{plan}")
    await button(page, "Run").click()
    await button(card_in(page.get_by_role("list", name="Steps of Settle")), "Decline…").click()
    await page.keyboard.press("Enter")
    await expect(status(page, "Failed")).to_be_visible()
    await expect(step(page, "Sign off")).to_contain_text("Skipped")

    await button(page, "Retry unfinished steps").click()
    await expect(status(page, "Waiting")).to_be_visible()
    await page.route("**/api/plans/runs/**", lambda route: route.abort())
    await button(page, "Confirm").click()
    await expect(page.get_by_text("Reconnecting")).to_be_visible()
    await page.unroute("**/api/plans/runs/**")
    forgive(faults, "ERR_FAILED")
    await expect(page.get_by_label("Note")).to_be_visible()
    await expect(page.get_by_text("Reconnecting")).to_have_count(0)
    await step(page, "Pay back").click()
    await expect(details(page)).to_contain_text("The refund was sent")
    await expect(details(page).get_by_role("group", name="Arguments")).to_contain_text("<img src=x>")
    assert await violations(page) == []
    assert [json.loads(each.body)["order"] for each in shop.received] == [7]

    await button(page, "Cancel the run").click()
    await expect(status(page, "Cancelled")).to_be_visible()
    await expect(page.get_by_role("region", name="Form: Sign it off")).to_contain_text("Stopped without an answer")


async def test_member_fills_a_form_in_the_inbox_then_finds_and_deletes_the_run(page, admin, faults):
    body(await admin.post("/api/admin/users", json={"username": "ada", "password": PASSWORD}))
    plan = await publish(admin, "Review", SIGN_OFF, visibility="signed-in")
    await page.goto(f"/plans/{plan}")
    await expect(page.get_by_text("This plan cannot be run")).to_be_visible()
    await page.get_by_role("main").get_by_role("link", name="Sign in").click()
    await submit_password(page, PASSWORD, "ada")
    await button(page, "Run").click()
    await page.get_by_role("link", name="Approvals 1 waiting").click()
    await expect(page.get_by_role("link", name="Open the run")).to_be_visible()
    await page.get_by_label("Note").fill("Looks *right*")
    await button(page, "Decline…").click()
    await button(page, "Cancel").click()
    assert await violations(page) == []
    await button(page, "Submit").click()
    await expect(page.get_by_text("Submitted by ada")).to_be_visible()
    await page.get_by_role("link", name="Open the run").click()
    await expect(result(page)).to_contain_text("Looks *right*")
    address = page.url

    await page.get_by_role("link", name="My runs").click()
    await page.get_by_label("Status").select_option("Failed")
    await expect(page.get_by_text("No run has this status")).to_be_visible()
    await page.get_by_label("Status").select_option("Completed")
    await expect(page.get_by_role("link", name="Review")).to_be_visible()
    assert await violations(page) == []
    await page.get_by_role("link", name="Review").click()
    await button(page, "Delete the run").click()
    await button(page, "Delete").click()
    await expect(page.get_by_text("You have not run a plan yet")).to_be_visible()
    await page.goto(address)
    await expect(page.get_by_text("This run cannot be shown")).to_be_visible()
    forgive(faults, "404")


async def test_form_of_a_plan_that_the_assistant_began_is_filled_in_on_its_turn(page, admin, chat_server):
    await publish(admin, "Review", SIGN_OFF, description="Has a trip signed off.")
    chat_server.script(Say(calls=[("review", {})]), "The review has begun.")
    await page.goto("/")
    answer = await ask(page, "Have my trip signed off")
    await expect(answer).to_contain_text("has not finished")
    await page.reload()
    await answer.get_by_label("Note").fill("Fine by me")
    assert await violations(page) == []
    await button(answer, "Submit").click()
    await expect(answer.get_by_role("region", name="Run of Review").get_by_text("Note: Fine by me")).to_be_visible()


async def test_working_step_is_followed_live_and_after_a_reload(page, admin, chat_server):
    await admin.upload("leave.md", LEAVE)
    plan = await publish(admin, "Leave", {"title": "Look up", "ask": LEAVE_QUESTION})
    search = ("search_knowledge", {"query": "sick leave"})
    chat_server.script(Say(reasoning="Sick leave may count.", calls=[search]), Say(hang=True))
    await page.goto(f"/plans/{plan}")
    await button(page, "Run").click()
    await step(page, "Look up").click()
    for _ in range(2):
        await button(details(page), "Reasoning").click()
        await expect(details(page)).to_contain_text("Sick leave may count.")
        await details(page).get_by_role("button", name="Search the documents").click()
        await expect(details(page)).to_contain_text("Tell your manager")
        await expect(step(page, "Look up")).to_contain_text("Running")
        await page.reload()
    await button(page, "Cancel the run").click()
    await expect(status(page, "Cancelled")).to_be_visible()

    chat_server.script(Say("Every employee gets 27 days of annual leave a year [1].", input_tokens=1200))
    await button(page, "Retry unfinished steps").click()
    await expect(result(page)).to_contain_text("27 days")
    await expect(details(page).get_by_role("group", name="Times and use")).to_contain_text("1,200 tokens in")
