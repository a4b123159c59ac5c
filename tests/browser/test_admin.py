import pytest
from playwright.async_api import expect

from tests.browser.actions import LEAVE, button, document_row, forgive, open_admin, sign_out, submit_password
from tests.support.server import ADMIN_PASSWORD, COLLECTIONS, body


async def drop(page, paths):
    devtools = await page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        await devtools.send("Input.dispatchDragEvent", {"type": step, "x": 700, "y": 300, "data": data})


@pytest.mark.slow
async def test_dropped_files_each_report_their_fate(page, admin, faults, tmp_path):
    folder = tmp_path / "policies"
    folder.mkdir()
    (folder / "leave.md").write_text(LEAVE)
    (folder / ".DS_Store").write_bytes(b"\0")
    (tmp_path / "empty.txt").touch()
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.7 and no more")
    with (tmp_path / "huge.txt").open("wb") as huge:
        huge.truncate(51 * 1024 * 1024)

    await open_admin(page)
    await expect(page.get_by_text("up to 50 MB each")).to_be_visible()
    await drop(page, [folder, tmp_path / "empty.txt", tmp_path / "broken.pdf", tmp_path / "huge.txt"])
    await expect(document_row(page, "policies/leave.md")).to_contain_text("Ready")
    await expect(document_row(page, "broken.pdf")).to_contain_text("Failed")
    for text in ("2 files were not added", "empty.txt is empty", "larger than 50 MB"):
        await expect(page.get_by_role("alert")).to_contain_text(text)
    forgive(faults, "400")

    await page.get_by_label("Find by name").fill("LEAVE")
    await expect(document_row(page, "broken.pdf")).to_be_hidden()
    await button(page, "Delete policies/leave.md").click()
    await button(page, "Delete").click()
    await expect(page.get_by_text("No document matches")).to_be_visible()
    assert await admin.search("annual leave") == []


@pytest.mark.slow
async def test_collection_is_created_published_and_deleted(page, admin):
    async def collections():
        return [(item["name"], item["visibility"]) for item in body(await admin.get(COLLECTIONS))["items"]]

    await open_admin(page)
    dialog = page.get_by_role("dialog")
    await button(page, "New collection").click()
    await dialog.get_by_label("Name", exact=True).fill("Drafts")
    await button(dialog, "Create").click()
    await expect(dialog).to_be_hidden()
    assert await collections() == [("Drafts", "private")]

    await button(page, "Edit the collection").click()
    await dialog.get_by_label("Name", exact=True).fill("Handbook")
    await dialog.get_by_label("Public").check()
    await button(dialog, "Save").click()
    await expect(page.get_by_role("navigation", name="Collections")).to_contain_text("Handbook")
    assert await collections() == [("Handbook", "public")]

    await button(page, "Delete the collection").click()
    await button(dialog, "Delete").click()
    await expect(dialog).to_be_hidden()
    assert await collections() == []


@pytest.mark.slow
async def test_settings_are_saved_even_if_the_session_ends_meanwhile(page, admin, faults):
    async def settings():
        return body(await admin.get("/api/admin/settings"))

    defaults = await settings()
    await open_admin(page, "/admin/settings")
    synonyms, evidence = page.get_by_role("region", name="Synonyms"), page.get_by_role("region", name="Evidence")
    await button(synonyms, "Add a synonym").click()
    await synonyms.get_by_label("People type").fill("PTO")
    await synonyms.get_by_label("Documents say").fill("annual leave, holiday")
    await evidence.get_by_label("Answer threshold").fill("1.5")
    await evidence.get_by_label("Gate threshold").first.fill("0.0005")

    await page.context.clear_cookies()
    await button(page, "Save").click()
    await submit_password(page.get_by_role("dialog"), ADMIN_PASSWORD)
    forgive(faults, "401")
    await expect(page.get_by_text("3 unsaved changes")).to_be_visible()
    await button(page, "Save").click()
    await expect(button(page, "Discard")).to_be_hidden()
    saved = await settings()
    assert (saved["synonyms"], saved["answerThreshold"]) == ({"PTO": ["annual leave", "holiday"]}, 1.5)
    assert 0.0005 in saved["gateThresholds"].values()

    await button(evidence, "Restore defaults").click()
    await expect(evidence.get_by_label("Answer threshold")).not_to_have_value("1.5")
    await button(page, "Save").click()
    await expect(button(page, "Discard")).to_be_hidden()
    assert await settings() == defaults | {"synonyms": saved["synonyms"]}


@pytest.mark.slow
async def test_changed_password_replaces_the_old_one(page, faults):
    await open_admin(page, "/profile")
    await button(page, "Change password").click()
    await page.get_by_label("Current password").fill(ADMIN_PASSWORD)
    await page.get_by_label("New password", exact=True).fill("a longer secret")
    await page.get_by_label("Repeat the new password").fill("a longer secret")
    await button(page.get_by_role("dialog"), "Save").click()
    await expect(page.get_by_text("Your password has been changed.")).to_be_visible()

    await sign_out(page)
    await page.get_by_role("link", name="Sign in").click()
    await submit_password(page, ADMIN_PASSWORD)
    await expect(page.get_by_role("alert")).to_contain_text("wrong")
    forgive(faults, "401")
    await submit_password(page, "a longer secret")
    await expect(page.get_by_role("link", name="Knowledge", exact=True)).to_be_visible()
