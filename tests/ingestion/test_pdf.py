import re
from collections import Counter
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject

from citewell.core.errors import TooLargeError, UnreadableDocumentError
from citewell.ingestion.blocks import Heading, ItemList, ListItem, Location, Paragraph, Table
from citewell.ingestion.formats import Source, read
from citewell.ingestion.readers.pdf import MAX_PAGES, MAX_SCANNED_PAGES
from tests.support.pdfs import drawn, pdf, table, text

LEFT = [
    "Staff who travel for work may book a",
    "seat in second class and claim it back",
    "within thirty days of the trip.",
]
RIGHT = ["Visitors must sign in at the front desk", "and wear their badge for as long as they", "stay in the building."]
HEADER = ("Code", "Product", "Price")


def blocks(data):
    return list(read(Source("a.pdf", data)))


def texts(data):
    return [block.text for block in blocks(data)]


def products(numbers):
    return [(f"KV-{number}", f"Valve type {number}", f"{number}.50") for number in numbers]


def test_only_an_owner_password_is_no_obstacle_and_an_open_one_is_named():
    assert blocks(pdf("Hello.", owner_password="owner")) == [Paragraph("Hello.", Location(page=1))]
    with pytest.raises(UnreadableDocumentError, match=r"a\.pdf needs a password"):
        blocks(pdf("Hello.", user_password="secret"))


@pytest.mark.parametrize("offset", [0, 6])
def test_columns_drawn_alternately_are_read_in_turn_between_text_of_full_width(offset):
    closing = "This closing line runs across the whole width of the page, below both of the columns above it."
    page = text(150, 90, "Rules for travel and for visitors", size=18)
    for index, (left, right) in enumerate(zip(LEFT, RIGHT, strict=True)):
        page += text(50, 130 + index * 13, left) + text(300, 130 + offset + index * 13, right)

    assert texts(drawn(page + text(50, 200, closing))) == [
        "Rules for travel and for visitors",
        " ".join(LEFT),
        " ".join(RIGHT),
        closing,
    ]


def test_a_sentence_runs_through_three_columns():
    lines = [f"and clause number {number} goes on" for number in range(12)]
    page = "".join(text(50 + 170 * column, 100, "\n".join(lines[column * 4 :][:4])) for column in (2, 0, 1))

    assert texts(drawn(page)) == [" ".join(lines)]


def test_broken_words_are_rejoined_and_real_hyphens_kept():
    lines = [
        "All of the staff may ask for a reim-",
        "bursement, also those who are part-",
        "time or who work on the model KV-",
        "4137, by an e-mail to the help-desk",
        "or by a call to the very same help-",
        "desk, which then pays the whole al-",
    ]

    assert texts(drawn(text(50, 100, "\n".join(lines)), text(50, 100, "lowance at once."))) == [
        "All of the staff may ask for a reimbursement, also those who are part-time or who work on the model KV-4137, "
        "by an e-mail to the help-desk or by a call to the very same help-desk, which then pays the whole allowance",
        "at once.",
    ]


def test_chinese_lines_join_without_a_space():
    lines = ["员工每年享有二十八天带薪年假，未休完的", "年假可以顺延到下一年的三月底。"]

    assert texts(drawn(text(50, 100, "\n".join(lines)))) == ["".join(lines)]


def test_running_text_is_dropped_and_repeated_body_text_is_not():
    pages = [
        text(50, 40, "Harbour handbook")
        + text(50, 100, f"Invoice {1000 + number}")
        + text(50, 140, "Wear a helmet.")
        + text(50, 810, f"Page {number} of 5")
        for number in range(1, 6)
    ]

    assert Counter(texts(drawn(*pages))) == {
        "Wear a helmet.": 5,
        **{f"Invoice {1000 + number}": 1 for number in range(1, 6)},
    }


def test_what_was_typed_into_a_form_is_read():
    form = PdfWriter(clone_from=BytesIO(drawn(text(50, 100, "Cost centre:"))))
    field = {"/Subtype": "/Widget", "/Rect": [110, 738, 250, 752], "/FT": "/Tx", "/T": "centre", "/DA": " /Helv 10 Tf"}
    fields = ArrayObject([form.add_annotation(0, field).indirect_reference])
    form.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/Fields"): fields})
    form.update_page_form_field_values(form.pages[0], {"centre": "CC-204"})
    form.write(saved := BytesIO())

    assert " ".join(texts(saved.getvalue())) == "Cost centre: CC-204"


def test_headings_and_lists_are_found():
    page = (
        text(50, 90, "Travel policy", size=20)
        + text(50, 130, "Trains", size=14)
        + text(50, 155, "\n".join(LEFT))
        + text(50, 210, "What to keep", bold=True)
        + text(50, 230, "• The ticket, and the receipt for any seat that")
        + text(57, 243, "was reserved")
        + text(70, 256, "• Also for a bicycle")
        + text(50, 269, "• The booking")
    )
    here = Location(page=1)
    items = (
        ("The ticket, and the receipt for any seat that was reserved", 0),
        ("Also for a bicycle", 1),
        ("The booking", 0),
    )

    assert blocks(drawn(page)) == [
        Heading("Travel policy", 0, here),
        Heading("Trains", 3, here),
        Paragraph(" ".join(LEFT), here),
        Heading("What to keep", 4, here),
        ItemList(tuple(ListItem(item, depth=depth) for item, depth in items), here),
    ]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("repeats_header", [True, False])
def test_a_table_keeps_its_header_over_pages(ruled, repeats_header):
    rows = products(range(100, 171))
    parts = [rows[:35], rows[35:70], rows[70:]]
    pages = [
        table(60, [HEADER] * (repeats_header or not index) + part, ruled=ruled) + text(290, 810, str(index + 1))
        for index, part in enumerate(parts)
    ]

    assert blocks(drawn(*pages)) == [
        Table(HEADER, tuple(part), Location(page=number)) for number, part in enumerate(parts, start=1)
    ]


@pytest.mark.parametrize("ruled", [True, False])
def test_wrapped_and_empty_cells_stay_in_their_place(ruled):
    rows = [HEADER, ("KV-1", "A valve for hot water and\nfor steam", "9.50"), ("KV-2", "", "4.00"), ("KV-3", "Tap", "")]

    [found] = blocks(drawn(table(100, rows, step=32, ruled=ruled)))

    assert [found.header, *found.rows] == [tuple(cell.replace("\n", " ") for cell in row) for row in rows]


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("turned", [0, 90, 180])
def test_rotated_pages_and_rotated_text_are_read(rotate, turned):
    page = text(300, 400, "\n".join(LEFT), turned=turned) + text(100, 700, "Draft copy", turned=turned + 45)

    assert texts(drawn(page, rotate=rotate)) == [" ".join(LEFT), "Draft copy"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.tuples(st.integers(0, 2), st.integers(0, 14)), st.tuples(st.integers(1, 5), st.booleans()), min_size=1
    ),
    st.booleans(),
)
def test_no_layout_loses_a_word(places, ruled):
    page, words = table(100, [()] * 5, xs=(45, 215, 385, 560), step=28, ruled=ruled), []
    for (column, row), (count, bold) in places.items():
        words += (line := [f"w{len(words) + index}x" for index in range(count)])
        page += text(50 + column * 170, 110 + row * 14, " ".join(line), bold=bold)

    assert set(re.findall(r"w\d+x", str(blocks(drawn(page))))) == set(words)


@pytest.mark.parametrize(
    ("pages", "reason"),
    [(["Text."] * (MAX_PAGES + 1), "5,000 pages"), ([""] * (MAX_SCANNED_PAGES + 1), "500 scanned pages")],
    ids=["typed", "scanned"],
)
def test_too_many_pages_are_refused(pages, reason):
    with pytest.raises(TooLargeError, match=reason):
        blocks(pdf(*pages))
