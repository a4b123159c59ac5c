from io import BytesIO

import pytest
from PIL import ExifTags, Image, ImageOps

from citewell.core.errors import NotFoundError, UnreadableDocumentError
from citewell.ingestion.pages import Pages
from tests.support.pdfs import drawn, photographed, saved, table, text

PAGE = (
    text(50, 100, "Ask the office for a reim-\nbursement of the fare.")
    + text(50, 200, "• Keep the ticket\n• Keep the receipt")
    + table(300, [("Code", "Product", "Price"), ("KV-1", "Valve", "9.50"), ("KV-2", "Valve", "9.50")], step=30)
)


@pytest.fixture(scope="module")
async def pages():
    pages = Pages()
    yield pages
    await pages.close()


def covers_the_writing(page):
    left, top, right, bottom = (
        ImageOps.invert(Image.open(BytesIO(page.image)).convert("L")).point(lambda v: v // 128).getbbox()
    )
    ink = left / page.width, top / page.height, right / page.width, bottom / page.height
    return page.boxes == [pytest.approx(ink, abs=0.02)]


@pytest.mark.parametrize(
    ("quote", "baselines"),
    [
        ("a reimbursement of the fare.", [100, 112.5]),
        ("- Keep the receipt", [212.5]),
        ("| KV-2 | Valve | 9.50 |", [372] * 3),
        ("| KV-2 | 9.50 |", [372] * 2),
        ("The fare is never paid in cash.", []),
    ],
)
async def test_a_quote_is_marked_on_its_own_lines(pages, quote, baselines):
    page = await pages.render("a.pdf", drawn("", PAGE), 2, quote)

    assert [box[3] * 842 - 2 for box in page.boxes] == pytest.approx(baselines, abs=1)


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
async def test_boxes_turn_with_the_page(pages, rotate):
    page = await pages.render("a.pdf", drawn(text(50, 100, "Doors open at 8"), rotate=rotate), 1, "Doors open at 8")

    assert covers_the_writing(page)


@pytest.mark.slow
async def test_a_quote_is_marked_on_a_scan(pages):
    data = drawn(photographed(text(50, 100, "Doors open at eight", size=14)), rotate=90)

    assert covers_the_writing(await pages.render("a.pdf", data, 1, "Doors open at eight"))


@pytest.mark.slow
async def test_a_photograph_is_shown_and_read_the_way_up_that_its_camera_noted(pages):
    picture = photographed(text(50, 100, "Doors open at eight", size=14)).crop((0, 0, 400, 300))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    data = saved(picture.rotate(90, expand=True), "JPEG", exif=exif)

    page = await pages.render("door.jpg", data, 1, "Doors open at eight")

    assert (page.width, page.height) == (400, 300)
    assert covers_the_writing(page)
    assert await pages.read_image("door.jpg", data) == "Doors open at eight"


async def test_a_missing_page_and_a_damaged_file_are_named(pages):
    with pytest.raises(NotFoundError, match="no page 2"):
        await pages.render("a.pdf", drawn(PAGE), 2)
    with pytest.raises(UnreadableDocumentError, match=r"a\.png is damaged"):
        await pages.read_image("a.png", b"not a picture")
