from playwright.async_api import expect

from tests.browser.actions import ask, button
from tests.support.business import business_databases
from tests.support.shop import add_source

HOSTILE = "<img src=x>{a|b}"
SALES = (
    "CREATE TABLE sales (id INTEGER PRIMARY KEY, region TEXT, amount INTEGER)",
    f"INSERT INTO sales VALUES (1, 'North', 9007199254740993), (2, '{HOSTILE}', 10), (3, 'South', 9)",
)


async def test_data_answer_is_sorted_charted_and_exported_with_cells_intact(request, page, admin, config, chat_server):
    async with business_databases(request, None, config.home / "databases") as business:
        url = await business.make("sqlite", *SALES)
    await add_source(admin, url, allowedTables=["sales"], deniedColumns=[], visibility="public")
    chat_server.script("SELECT region, SUM(amount) AS total FROM sales GROUP BY region", purpose="sql")
    chat_server.script("South has a total of 9 [1].")
    await page.goto("/")
    await page.get_by_label("Where to look").select_option(label="Shop")
    answer = await ask(page, "total amount by region")
    await expect(answer.get_by_role("region", name="Sources")).to_contain_text("SELECT")

    await page.reload()
    await expect(page.get_by_label("Where to look").locator(":checked")).to_have_text("Shop")
    result = answer.get_by_role("region", name="Result")
    await result.get_by_role("columnheader").last.get_by_role("button").press("Enter")
    cells = ["South", "9", HOSTILE, "10", "North", "9,007,199,254,740,993"]
    await expect(result.get_by_role("cell")).to_have_text(cells)

    chart = result.get_by_role("img", name="Bar chart")
    label = await chart.get_by_text(HOSTILE).bounding_box()
    await page.mouse.move(label["x"] + 300, label["y"] + 5)
    await expect(chart.locator("p")).to_contain_text(HOSTILE)
    await expect(answer.locator("img")).to_have_count(0)

    await button(result, "SQL").click()
    await button(result, "Copy the SQL").click()
    assert "GROUP BY" in await page.evaluate("navigator.clipboard.readText()")
    async with page.expect_download() as started:
        await result.get_by_role("link", name="Download as CSV").click()
    assert b'"North","9007199254740993"' in (await (await started.value).path()).read_bytes()
