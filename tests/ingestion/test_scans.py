import pytest
from PIL import Image, ImageOps
from sqlalchemy import select

from citewell.core.errors import TooLargeError, UnreadableDocumentError
from citewell.db.index_tables import Chunk
from citewell.ingestion.formats import Source, read
from citewell.ingestion.parsers import Limits
from tests.support.pdfs import drawn, pdf, photographed, saved, text

LINES = "The boiler is serviced every spring by\nthe caretaker of the building."
SENTENCE = LINES.replace("\n", " ")
SCAN = text(60, 100, LINES, size=14)


def note():
    return photographed(SCAN).crop((60, 100, 500, 220))


def texts(name, data):
    return [block.text for block in read(Source(name, data))]


@pytest.mark.parametrize("limits", [Limits(cpu_seconds=1, cpu_seconds_per_megabyte=0)])
async def test_a_scanned_page_among_typed_ones_is_read_in_time_of_its_own(library):
    stamped = (photographed(SCAN), text(400, 800, "Received 4 May"))
    data = drawn(text(50, 100, "Doors open at 8."), stamped, Image.new("RGB", (60, 85), "white"), "")

    row = await library.ingest("guide.pdf", data)

    assert (row.status, row.error) == ("ready", None)
    assert "on page 3." in row.warning
    async with library.database.session() as session:
        chunks = await session.execute(select(Chunk.page, Chunk.text).order_by(Chunk.position))
    assert chunks.all() == [(1, "Doors open at 8."), (2, f"{SENTENCE}\n\nReceived 4 May")]


@pytest.mark.parametrize("degrees", [90, 184, -7])
def test_sideways_upside_down_and_skewed_scans_are_read(degrees):
    picture = note().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")

    assert texts("note.jpg", saved(picture, "JPEG")) == [SENTENCE]


def test_writing_on_a_transparent_background_is_read():
    picture = Image.new("RGBA", note().size, "black")
    picture.putalpha(ImageOps.invert(note().convert("L")))

    assert texts("note.png", saved(picture, "PNG")) == [SENTENCE]


@pytest.mark.parametrize(("name", "data"), [("a.pdf", pdf(" ")), ("a.png", saved(Image.new("L", (50, 50)), "PNG"))])
def test_a_file_with_nothing_to_read_fails(name, data):
    with pytest.raises(UnreadableDocumentError, match="no text that can be read"):
        texts(name, data)


def test_too_many_pixels_are_refused():
    with pytest.raises(TooLargeError, match="64 megapixels"):
        texts("map.png", saved(Image.new("1", (9000, 8000)), "PNG"))
