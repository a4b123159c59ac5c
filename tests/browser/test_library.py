import pytest
from playwright.async_api import expect

from citewell.core.config import Config
from tests.browser.actions import LEAVE, button, document_row, open_admin
from tests.support.server import COLLECTIONS, DOCUMENTS, body


@pytest.fixture
def config(tmp_path):
    return Config(home=tmp_path / "home", sync_roots=str(tmp_path / "share"))


@pytest.mark.slow
async def test_a_folder_is_uploaded_or_followed_and_documents_are_handled_in_bulk(page, admin, tmp_path):
    for name in ("picked/hr/leave.md", "picked/.git/notes.md", "share/hours.md", "share/setup.exe"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(LEAVE)
    for name in ("Handbook", "Old"):
        body(await admin.post(COLLECTIONS, json={"name": name}))
    await open_admin(page)
    dialog, sync = page.get_by_role("dialog"), page.get_by_role("region", name="Sync")

    async with page.expect_file_chooser() as opened:
        await button(page, "Choose a folder").click()
    await (await opened.value).set_files(tmp_path / "picked")
    await button(page, "Follow a folder or S3 prefix").click()
    await dialog.get_by_label("Folder or S3 address").fill(str(tmp_path / "share"))
    await button(dialog, "Save and sync").click()
    await expect(sync).to_contain_text("1 added")
    await sync.get_by_text("1 file was skipped").click()
    await expect(sync).to_contain_text("setup.exe")

    await page.get_by_role("checkbox", name="Select picked/hr/leave.md").check()
    await button(page, "Move").click()
    await button(dialog, "Move").click()
    await expect(document_row(page, "leave.md")).to_be_hidden()
    await page.get_by_role("checkbox", name="Select this page").check()
    await button(page, "Delete selected").click()
    await button(dialog, "Delete").click()
    await expect(document_row(page, "hours.md")).to_be_hidden()

    left = body(await admin.get(DOCUMENTS))["items"]
    assert [(item["collection"], item["name"]) for item in left] == [("Old", "picked/hr/leave.md")]
