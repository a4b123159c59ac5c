from io import BytesIO

import pytest
from PIL import Image
from playwright.async_api import expect

from tests.browser.actions import (
    LEAVE,
    LEAVE_QUESTION,
    account_menu,
    ask,
    button,
    document_row,
    forgive,
    open_admin,
    sign_out,
    submit_password,
)
from tests.support.server import ADMIN_PASSWORD, COLLECTIONS, Client, body

USERS = "/api/admin/users"
PASSWORD = "a long enough secret"


async def add_user(admin, username, **fields):
    return body(await admin.post(USERS, json={"username": username, "password": PASSWORD, **fields}))


async def sign_in(page, username, path="/sign-in"):
    await page.goto(path)
    await submit_password(page, PASSWORD, username)
    await expect(account_menu(page)).to_be_visible()


async def test_collection_of_a_group_answers_its_member_and_no_guest(page, admin):
    dialog = page.get_by_role("dialog")
    await open_admin(page, "/admin/users")
    await button(page, "New user").click()
    await dialog.get_by_label("Username").fill("clerk")
    await dialog.get_by_label("Password").fill(PASSWORD)
    await dialog.get_by_label("Name of a new group").fill("HR")
    await button(dialog, "Create").click()
    await expect(page.get_by_role("listitem").filter(has_text="clerk")).to_contain_text("HR")

    await page.get_by_role("link", name="Knowledge").click()
    await button(page, "New collection").click()
    await dialog.get_by_label("Name", exact=True).fill("Staff")
    await dialog.get_by_label("HR", exact=True).check()
    await button(dialog, "Create").click()
    await expect(page.get_by_text("members of HR get answers")).to_be_visible()
    await admin.upload("leave.md", LEAVE, collection="Staff")

    await sign_in(page, "clerk")
    await expect(await ask(page, LEAVE_QUESTION)).to_contain_text("27 days")
    await sign_out(page)
    await expect(page.get_by_text("Your questions will appear here.")).to_be_visible()
    await expect(await ask(page, LEAVE_QUESTION)).to_contain_text("Not found")
    await expect(page.locator("body")).not_to_contain_text("27 days")


@pytest.mark.slow
async def test_editor_narrows_a_document_and_is_offered_nothing_of_an_admin(page, admin, guest):
    document = await admin.upload("leave.md", LEAVE)
    await admin.post(COLLECTIONS, json={"name": "Board"})
    collections = {item["name"]: item["id"] for item in body(await admin.get(COLLECTIONS))["items"]}
    await add_user(admin, "writer", role="editor", edits=[collections["Public"]], groups=["HR"])

    await sign_in(page, "writer", "/admin/users")
    await expect(page.get_by_role("navigation", name="Collections").get_by_role("button")).to_have_text(["Public1"])
    await expect(page.locator("nav a[href^='/admin']")).to_have_text(["Knowledge"])
    for name in ("New collection", "Edit the collection", "Test a search", "Follow a folder or S3 prefix"):
        await expect(button(page, name)).to_be_hidden()

    assert [hit["documentId"] for hit in await guest.search("annual leave", limit=1)] == [document["id"]]
    await button(page, "Readers of leave.md").click()
    await page.get_by_label("Only some groups").check()
    await page.get_by_label("HR", exact=True).check()
    await button(page, "Save").click()
    await expect(document_row(page, "leave.md")).to_contain_text("Only for HR")
    assert await guest.search("annual leave") == []


@pytest.mark.slow
async def test_admin_changes_a_group_and_tests_a_search_as_its_member(page, admin):
    await admin.post(COLLECTIONS, json={"name": "Staff", "groups": ["HR"]})
    await admin.upload("leave.md", LEAVE, collection="Staff")
    await add_user(admin, "clerk")
    dialog = page.get_by_role("dialog")

    await open_admin(page, "/admin/groups")
    await button(page, "Members of HR").click()
    await dialog.get_by_label("clerk").check()
    await expect(page.get_by_role("list", name="Groups")).to_contain_text("1 member")
    await button(dialog, "Close").click()

    await page.get_by_role("link", name="Knowledge").click()
    await button(page, "Test a search").click()
    await page.get_by_label("Question", exact=True).fill("annual leave")
    await page.get_by_label("Search as").fill("")
    await button(page, "Search").click()
    await expect(page.get_by_role("main")).to_contain_text("No passage is found")
    await page.get_by_label("Search as").fill("clerk")
    await button(page, "Search").click()
    await expect(page.get_by_role("main")).to_contain_text("27 days")

    await page.get_by_role("link", name="Users").click()
    await button(page, "Deactivate clerk").click()
    await button(dialog, "Deactivate").click()
    await expect(button(page, "Reactivate clerk")).to_be_visible()
    await page.get_by_label("Status").select_option(label="Active")
    await expect(page.get_by_role("list", name="Users")).not_to_contain_text("clerk")


@pytest.mark.slow
async def test_member_sets_a_nickname_and_picture_and_revokes_a_key(page, admin, server):
    picture = BytesIO()
    Image.new("RGB", (400, 300), "teal").save(picture, "PNG")
    await add_user(admin, "clerk")
    await sign_in(page, "clerk", "/profile")

    await page.get_by_label("Nickname").fill("Front desk")
    await button(page, "Save").click()
    await expect(account_menu(page)).to_contain_text("Front desk")
    file = {"name": "me.png", "mimeType": "image/png", "buffer": picture.getvalue()}
    await page.locator("input[type=file]").set_input_files(file)
    await expect(account_menu(page).locator("img")).to_have_js_property("naturalWidth", 256)

    await button(page, "New key").click()
    await page.get_by_label("Name", exact=True).fill("Intranet")
    await button(page, "Create").click()
    await button(page, "Copy").click()
    async with Client(server.url, await page.evaluate("navigator.clipboard.readText()")) as program:
        assert body(await program.get("/api/auth/me"))["username"] == "clerk"
        await button(page, "Revoke Intranet").click()
        await button(page, "Revoke").click()
        await expect(page.get_by_text("No keys yet")).to_be_visible()
        assert (await program.get("/api/auth/me")).status_code == 401


@pytest.mark.slow
async def test_answer_is_withheld_once_its_reader_loses_access(page, admin):
    await admin.post(COLLECTIONS, json={"name": "Staff", "groups": ["HR"]})
    await admin.upload("leave.md", LEAVE, collection="Staff")
    clerk = await add_user(admin, "clerk", groups=["HR"])
    await sign_in(page, "clerk")
    answer = await ask(page, LEAVE_QUESTION)
    await expect(button(answer, "Copy")).to_be_visible()

    body(await admin.patch(f"{USERS}/{clerk['id']}", json={"groups": []}))
    await page.reload()
    await expect(answer.get_by_role("heading")).to_have_text("No longer available to you")
    await expect(answer).not_to_contain_text("27 days")


@pytest.mark.slow
async def test_closed_portal_leads_to_sign_in_and_signing_out_clears_every_tab(page, admin, server, faults):
    await admin.upload("leave.md", LEAVE)
    body(await admin.patch("/api/admin/settings", json={"guestAccess": False}))
    await page.goto("/sign-in?next=" + server.url.removeprefix("http:") + "/elsewhere")
    await submit_password(page, ADMIN_PASSWORD)
    await page.wait_for_url(f"{server.url}/admin/**")

    await page.goto("/")
    await expect(await ask(page, LEAVE_QUESTION)).to_contain_text("27 days")
    other = await page.context.new_page()
    await other.goto("/")
    await sign_out(other)
    for tab in (other, page):
        await expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()
        await expect(tab.get_by_role("link", name="Continue as a guest")).to_be_hidden()
    forgive(faults, "401")
