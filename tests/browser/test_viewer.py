from io import BytesIO

import pypdfium2
import pytest
from playwright.async_api import expect

from tests.browser.actions import ask, button, forgive, open_admin
from tests.support.pdfs import pdf
from tests.support.server import DOCUMENTS, body

WARRANTY = "The kettle has a warranty of three years."
PARKING = "Visitors may park in the yard for two hours."
PAGE = """<h1>Canteen</h1><script>console.error('The upload ran.')</script>
<img src="/x" onerror="console.error('The upload ran.')">
{dishes}<h2>Prices</h2><ul><li>Cards only</li><li>No tips</li></ul>
<table><tr><th>Dish</th><th>Price</th></tr><tr><td>Soup</td><td>4 euros</td></tr></table>
<h2>Hours</h2><p>The canteen opens at {hour} in the morning.</p>"""
DISHES = "".join(f"<h2>Week {week}</h2><p>Stew number {week}.</p>" for week in range(60))


def on_the_fourth_line(sentence):
    return f"Keep this sheet.\n\n\n{sentence}\n\n\nThank you."


def scan_of(data):
    output = BytesIO()
    with pypdfium2.PdfDocument(data) as document:
        document[0].render(scale=2).to_pil().save(output, "PDF", resolution=144)
    return output.getvalue()


async def open_source(page, question, name):
    answer = await ask(page, question)
    await button(answer, f"Source 1: {name}").click()
    return answer, page.get_by_role("complementary", name="Passage")


async def marked_points(viewer):
    """The highlight's left edge, middle line and width, in the points of an A4 page."""
    await expect(viewer.locator("mark")).to_have_count(1, timeout=120_000)
    await expect(viewer.locator("mark")).to_be_in_viewport()
    sheet, mark = await viewer.locator("img").bounding_box(), await viewer.locator("mark").bounding_box()
    lengths = mark["x"] - sheet["x"], mark["y"] + mark["height"] / 2 - sheet["y"], mark["width"]
    return [length * 595 / sheet["width"] for length in lengths]


@pytest.mark.slow
async def test_highlight_lies_over_the_quoted_words_of_a_pdf_and_of_a_scan(page, admin):
    await admin.upload("kettle.pdf", pdf("Thank you for choosing it.", on_the_fourth_line(WARRANTY)))
    await admin.upload("parking.pdf", scan_of(pdf(on_the_fourth_line(PARKING))))
    await page.goto("/")

    _, viewer = await open_source(page, "How long is the warranty of the kettle?", "kettle.pdf")
    await expect(viewer.get_by_role("img", name="Page 2 of kettle.pdf")).to_be_visible()
    # The widths are those of the sentences in 11-point Helvetica.
    assert await marked_points(viewer) == pytest.approx([50, 91, 197], abs=5)
    await button(viewer, "Zoom in").click()
    assert await marked_points(viewer) == pytest.approx([50, 91, 197], abs=5)
    await button(viewer, "Previous").click()
    await expect(viewer.get_by_role("img", name="Page 1 of kettle.pdf")).to_be_visible()
    await expect(viewer.locator("mark")).to_have_count(0)
    await button(viewer, "Text").click()
    await expect(viewer.locator("mark")).to_have_text(WARRANTY)

    _, viewer = await open_source(page, "How long may visitors park in the yard?", "parking.pdf")
    await expect(viewer.get_by_role("img", name="Page 1 of parking.pdf")).to_be_visible()
    assert await marked_points(viewer) == pytest.approx([50, 91, 208], abs=8)


@pytest.mark.slow
async def test_web_page_is_read_as_text_and_followed_as_it_changes_and_goes(page, admin, faults):
    name = "食堂“菜单”.html"
    document = await admin.upload(name, PAGE.format(dishes=DISHES, hour="seven"))
    await page.goto("/")

    # First, because a sign-in clears the other tabs.
    other_tab = await page.context.new_page()
    await open_admin(other_tab)
    answer, viewer = await open_source(page, "When does the canteen open?", name)
    await expect(viewer.locator("mark")).to_have_text("The canteen opens at seven in the morning.")
    await expect(viewer.locator("mark")).to_be_in_viewport()
    await expect(viewer.get_by_role("cell", name="4 euros")).to_be_visible()
    await expect(viewer.get_by_role("listitem")).to_have_count(2)
    await button(viewer, "Previous").click()
    await expect(viewer.get_by_role("heading", name="Week 0")).to_be_in_viewport()
    async with page.expect_download() as started:
        await viewer.get_by_role("link", name=f"Download {name}").click()
    assert (await started.value).suggested_filename == name
    async with page.expect_download():
        await page.evaluate("url => { location.href = url }", f"/api/documents/{document['id']}/download")
    await button(viewer, "Close").click()

    await admin.upload(name, PAGE.format(dishes="", hour="nine"))
    await button(answer, f"Source 1: {name}").click()
    await expect(viewer).to_contain_text("This document has changed")
    await expect(viewer).to_contain_text("opens at seven")
    await expect(answer).to_contain_text("The source has changed since this answer")
    await button(viewer, "Open the current version").click()
    await expect(viewer).to_contain_text("opens at nine")
    await page.reload()
    await expect(answer).to_contain_text("The source has changed since this answer")

    await other_tab.reload()
    await button(other_tab, f"Open {name}").click()
    await expect(other_tab.get_by_role("dialog", name="Document")).to_contain_text("opens at nine")

    body(await admin.delete(f"{DOCUMENTS}/{document['id']}"))
    await button(answer, f"Source 1: {name}").click()
    await expect(viewer).to_contain_text("This document has been removed")
    await expect(answer).to_contain_text("The source is no longer available")
    forgive(faults, "404")
