"""A risky call, from the question to the decision, in the portal and the inbox."""

import json
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect

from citewell.server.http import reserve_port
from tests.browser.actions import ask, button, forgive, open_admin, submit_password
from tests.browser.test_accessibility import violations
from tests.support.chat_server import Say
from tests.support.server import body, running_server

pytestmark = pytest.mark.slow

SETTINGS = "/api/admin/settings"
PASSWORD = "a long enough password"
ARGUMENTS = {"order": 12345678901234567891, "note": "<img src=x> to \u202eecila\u200b"}
REFUND = Say(calls=[("refund", ARGUMENTS)])


def card_in(scope):
    return scope.get_by_role("region", name="Call of refund")


async def test_guest_confirms_after_a_reload_then_declines_and_stops(page, chat_server, shop):
    chat_server.script(REFUND, "The refund was sent to the customer [1].")
    await page.goto("/")
    answer = await ask(page, "Refund that order")
    await expect(card_in(answer)).to_contain_text("Needs your confirmation")
    await page.reload()
    await expect(card_in(answer)).to_contain_text("Pays an order back")
    await expect(card_in(answer)).to_contain_text('"order": 12345678901234567891')
    await expect(card_in(answer)).to_contain_text(r'"note": "<img src=x> to \u202Eecila\u200B"')
    await expect(button(answer, "Confirm")).to_be_visible()
    assert await violations(page) == []
    assert shop.received == []
    await button(answer, "Confirm").press("Enter")
    for _ in range(2):
        await expect(answer).to_contain_text("The statement is supported")
        await expect(card_in(answer)).to_contain_text("The call ran.")
        await page.reload()
    assert [json.loads(each.body) for each in shop.received] == [ARGUMENTS]

    chat_server.script(REFUND, "I left the order alone.")
    answer = await ask(page, "Refund it again")
    await button(answer, "Decline…").click()
    await page.keyboard.type("Wrong order")
    await page.keyboard.press("Enter")
    await expect(card_in(answer)).to_contain_text("Reason: Wrong order")
    await expect(button(answer, "Regenerate")).to_be_visible()
    assert "Wrong order" in chat_server.asked()[-1].text

    chat_server.script(REFUND)
    answer = await ask(page, "Refund it a third time")
    await button(answer, "Stop waiting").click()
    await expect(card_in(answer)).to_contain_text("Stopped, so it did not run")
    await expect(button(answer, "Confirm")).to_have_count(0)
    assert len(shop.received) == 1


async def test_member_approves_in_the_inbox_and_the_askers_answer_goes_on(
    browser, server, page, admin, chat_server, shop, faults
):
    body(await admin.patch("/api/admin/tools/refund", json={"risk": "high"}))
    body(await admin.post("/api/admin/groups", json={"name": "Finance"}))
    body(await admin.post("/api/admin/users", json={"username": "ada", "password": PASSWORD, "groups": ["Finance"]}))
    await open_admin(page, "/admin/settings")
    await page.get_by_role("group", name="Approvers").get_by_label("Finance").check()
    await button(page, "Save").click()
    await expect(page.get_by_text("unsaved change")).to_have_count(0)
    await page.context.clear_cookies()

    chat_server.script(REFUND, "The refund was sent to the customer [1].")
    await page.goto("/")
    answer = await ask(page, "Refund that order")
    await expect(card_in(answer)).to_contain_text("Waiting for an approver")
    await expect(card_in(answer)).to_contain_text("Expires")
    await expect(button(answer, "Decline…")).to_be_visible()
    await expect(button(answer, "Approve")).to_have_count(0)

    await page.route("**/events", lambda route: route.abort())
    await expect(answer).to_contain_text("Reconnecting")
    await page.unroute("**/events")
    await expect(answer).not_to_contain_text("Reconnecting")
    forgive(faults, "ERR_FAILED")

    async with await browser.new_context(base_url=server.url, reduced_motion="reduce") as context:
        inbox = await context.new_page()
        await inbox.goto("/sign-in")
        await submit_password(inbox, PASSWORD, "ada")
        await inbox.get_by_role("link", name="Approvals 1 waiting").click()
        await expect(card_in(inbox)).to_contain_text("Asked by a guest")
        await expect(card_in(inbox)).to_contain_text("Refund that order")
        assert await violations(inbox) == []
        await button(inbox, "Approve").click()
        await expect(inbox.get_by_role("link", name="Approvals", exact=True)).to_be_visible()
        await expect(answer).to_contain_text("The statement is supported")
        await expect(card_in(answer)).to_contain_text("Approved by ada")
        await button(inbox, "Decided").click()
        await expect(card_in(inbox)).to_contain_text("The call ran.")

        chat_server.script(REFUND, "I left the order alone.")
        answer = await ask(page, "Refund it again")
        await expect(card_in(answer)).to_contain_text("Waiting for an approver")
        await button(inbox, "Pending").click()
        await expect(button(inbox, "Approve")).to_be_visible()
        [pending] = body(await admin.get("/api/inputs", params={"state": "pending"}))["items"]
        body(await admin.post(f"/api/inputs/{pending['id']}", json={"accept": False, "value": "Paid already"}))
        await button(inbox, "Approve").click()
        await expect(card_in(inbox)).to_contain_text("your answer changed nothing")
        await expect(card_in(answer)).to_contain_text("Declined by admin")
        await expect(button(answer, "Regenerate")).to_be_visible()

    body(await admin.patch(SETTINGS, json={"approvalHours": 0.0005}))
    chat_server.script(REFUND, "Nobody approved it.")
    answer = await ask(page, "Refund it a third time")
    await expect(card_in(answer)).to_contain_text("Expired, so it did not run")
    assert len(shop.received) == 1


async def test_open_page_confirms_after_a_restart(browser, config, urls, models, chat_server, shop, monkeypatch):
    chat_server.script(REFUND, "The refund was sent to the customer [1].")
    async with await browser.new_context(reduced_motion="reduce") as context:
        page = await context.new_page()
        async with running_server(config, urls, models, worker=False) as first:
            await page.goto(first.url)
            answer = await ask(page, "Refund that order")
            await expect(button(answer, "Confirm")).to_be_visible()
        await button(answer, "Confirm").click()
        await expect(card_in(answer)).to_contain_text("could not be reached")
        await expect(answer).to_contain_text("Reconnecting")

        port = urlsplit(first.url).port
        monkeypatch.setattr("tests.support.server.reserve_port", lambda host, _: reserve_port(host, port))
        async with running_server(config, urls, models, worker=False):
            await button(answer, "Confirm").click()
            await expect(answer).to_contain_text("The statement is supported")
    assert len(shop.received) == 1
