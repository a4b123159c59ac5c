import pytest
from playwright.async_api import expect

from tests.browser.actions import LEAVE, button, document_row, forgive, open_admin


@pytest.mark.slow
async def test_a_collection_is_exported_and_imported_under_another_name(page, admin, faults, tmp_path):
    await admin.upload("leave.md", LEAVE)
    await open_admin(page)
    async with page.expect_download() as downloading:
        await page.get_by_role("link", name="Export the collection").click()
    download = await downloading.value
    assert download.suggested_filename == "Public.citewell.zip"
    await download.save_as(archive := tmp_path / "whole.zip")
    (cut := tmp_path / "cut.zip").write_bytes(archive.read_bytes()[:500])

    await button(page, "Import").click()
    dialog = page.get_by_role("dialog")
    for file, cause, status in ((cut, "cut short", "400"), (archive, "already a collection", "409")):
        await dialog.get_by_label("Exported collection").set_input_files(file)
        await button(dialog, "Import").click()
        await expect(dialog.get_by_role("alert")).to_contain_text(cause)
        forgive(faults, status)
    await dialog.get_by_label("Name (optional)").fill("Copy")
    await dialog.get_by_role("checkbox").click()
    await button(dialog, "Import").click()

    await expect(page.get_by_text("“Copy” was imported")).to_be_visible()
    await expect(page.get_by_text("Its vectors were kept")).to_be_visible()
    await expect(page.get_by_text("Private", exact=True)).to_be_visible()
    await expect(document_row(page, "leave.md")).to_contain_text("Ready")
