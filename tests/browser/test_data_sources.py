import pytest
from playwright.async_api import expect

from tests.browser.actions import button, document_row, forgive, open_admin
from tests.support.business import business_databases

TABLES = (
    "CREATE TABLE members (id INTEGER PRIMARY KEY, town TEXT, password_hash TEXT)",
    "CREATE TABLE drafts (id INTEGER PRIMARY KEY)",
    "INSERT INTO members VALUES (1, 'Bergen', 'swordfish')",
)


async def try_sql(page, sql):
    await page.get_by_label("SQL", exact=True).fill(sql)
    await button(page, "Try").click()


async def save_policy(page):
    await button(page, "Save").click()
    await expect(page.get_by_text("Not saved yet")).to_be_hidden()


@pytest.mark.slow
async def test_admin_connects_a_database_and_opens_only_what_is_ticked(request, page, admin, config, faults):
    dialog = page.get_by_role("dialog")
    async with business_databases(request, None, config.home / "databases") as business:
        url = await business.make("sqlite", *TABLES)
        await open_admin(page, "/admin/data")
        await button(page, "Add a data source").click()
        await dialog.get_by_label("Name").fill("Club")
        await dialog.get_by_label("Kind of database").select_option(label="SQLite")
        await dialog.get_by_label("File").fill(url.removeprefix("sqlite:///"))
        await button(dialog, "Test the connection").click()
        await expect(dialog).to_contain_text("It shows 2 tables")
        await button(dialog, "Connect").click()

        await page.get_by_label("Find a table or column").fill("town")
        await page.get_by_label("Allow the 1 found").check()
        await save_policy(page)
        await business.execute(url, "ALTER TABLE members ADD fee REAL", "ALTER TABLE members ADD remark TEXT")

    await button(page, "Refresh").click()
    await expect(page.get_by_text("2 new columns are hidden")).to_be_visible()
    await button(page, "5 columns of members").click()
    await page.get_by_label("members.fee").check()
    await save_policy(page)

    await button(page, "Verified questions").click()
    await button(page, "Add a verified question").click()
    await try_sql(page, "SELECT * FROM drafts")
    await expect(dialog.get_by_role("alert")).to_be_visible()
    forgive(faults, "status of 4")
    await try_sql(page, "SELECT * FROM members")
    await expect(dialog.get_by_role("columnheader")).to_have_text(["id", "town", "fee"])
    await expect(dialog.get_by_role("cell")).to_have_text(["1", "Bergen", "no value"])
    await dialog.get_by_label("Question").fill("Who is in the club?")
    await button(dialog, "Save").click()
    await expect(page.get_by_role("heading", name="Who is in the club?")).to_be_visible()
    await button(page, "Query log").click()
    await expect(page.get_by_role("region", name="Query log")).to_contain_text("Refused")

    await button(page, "Delete the data source").click()
    await button(page, "Delete").click()
    await expect(page.get_by_text("No data sources yet")).to_be_visible()

    await admin.upload("fees.csv", "town,fee\nBergen,12\nTurku,15\n")
    await page.get_by_role("link", name="Knowledge").click()
    await button(document_row(page, "fees.csv"), "Make a data source").click()
    await expect(page.get_by_role("heading", name="fees", level=1)).to_be_visible()
    await expect(page.get_by_label("Allow all")).to_be_checked()
