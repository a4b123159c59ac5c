import csv
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.blocks import Location, Paragraph, Table
from citewell.ingestion.formats import Source, read
from citewell.ingestion.tables import table_blocks

HEADER = ("Item", "Price", "Remark")
ROWS = (("Bolt", "1,50", "Größe M8; zinc"), ("Nut", "0,75", "two\nlines"), ("Washer", "12,00", 'a 5" one'))


def written(rows, **dialect):
    output = StringIO()
    csv.writer(output, **dialect).writerows(rows)
    return output.getvalue()


def blocks(data, name="parts.csv"):
    return list(read(Source(name, data.encode() if isinstance(data, str) else data)))


def tables(data):
    return [(block.header, block.rows) for block in blocks(data) if isinstance(block, Table)]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "above",
    [
        [],
        [["Parts, spares; and more"]],
        [["Parts", "", ""], ["As of May, 2024", "", ""], ["", "", ""]],
        [["Exported:", "2024-05-03"], ["Owner", "Stores"], []],
    ],
)
def test_csv_gives_the_same_table_under_any_separator_and_title(delimiter, above):
    (*notes, table) = blocks(written([*above, HEADER, *ROWS], delimiter=delimiter))

    assert (table.header, table.rows) == (HEADER, ROWS)
    assert table.row_numbers == tuple(range(len(above) + 2, len(above) + 5))
    assert all(cell in notes[0].text for row in above for cell in row)


@pytest.mark.parametrize(
    "data",
    [
        written([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
        written([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
        written([HEADER, *ROWS], delimiter=";").encode("cp1252"),
        "\ufeffsep=:\n" + written([HEADER, *ROWS], delimiter=":"),
        written([HEADER, [], ROWS[0], ["", "", ""], *ROWS[1:], [], []]),
        written([("", row[0], "", *row[1:], "") for row in (HEADER, *ROWS)]),
        written([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
        written([HEADER, *ROWS, [], ["Prices exclude tax."]]),
    ],
)
def test_csv_saved_in_other_ways_gives_the_same_table(data):
    assert tables(data) == [(HEADER, ROWS)]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.integers(), st.text('ab ,;|"\n1', min_size=1).map(str.strip)), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
)
def test_any_cell_survives_any_separator(records, delimiter):
    rows = tuple((f"P-{index}", str(number), text) for index, (number, text) in enumerate(records))

    assert tables(written([HEADER, *rows], delimiter=delimiter)) == [(HEADER, rows)]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("Price\n1,50\n2,75\n3,00\n", [(("Price",), (("1,50",), ("2,75",), ("3,00",)))]),
        ('Id,Name\n="00731","Big" box\n', [(("Id", "Name"), (("00731", "Big box"),))]),
        ("Item,Mass\n,kg\nBolt,4\n", [(("Item", "Mass kg"), (("Bolt", "4"),))]),
        ("Bolt,4\nNut,7\n", [(("", ""), (("Bolt", "4"), ("Nut", "7")))]),
        ("Land,2023,2024\nChile,4,5\n", [(("Land", "2023", "2024"), (("Chile", "4", "5"),))]),
        ("A,B,C\nx,1\ny,2,z\n", [(("A", "B", "C"), (("x", "1", ""), ("y", "2", "z")))]),
        (
            "Region,Q1,,Q2,\n,Plan,Real,Plan,Real\nWest,1,2,3,4\n",
            [(("Region", "Q1 Plan", "Q1 Real", "Q2 Plan", "Q2 Real"), (("West", "1", "2", "3", "4"),))],
        ),
        (
            "Item,Price\nBolt,4\n\nDepots\nCity,Staff\nOslo,12\n",
            [(("Item", "Price"), (("Bolt", "4"),)), (("City", "Staff"), (("Oslo", "12"),))],
        ),
        (
            "Item,Price\nBolt,4\n\nTools\nSaw,9\n\nTotal,13\n",
            [(("Item", "Price"), (("Bolt", "4"), ("Tools", ""), ("Saw", "9"), ("Total", "13")))],
        ),
        (
            "Item,Price\nBolt,4\n\nNut,free\nSaw,9\nAxe,7\n",
            [(("Item", "Price"), (("Bolt", "4"), ("Nut", "free"), ("Saw", "9"), ("Axe", "7")))],
        ),
        (
            "Team,City\nSales,Oslo\n\nLegal,Rome\nStores,Bern\n",
            [(("Team", "City"), (("Sales", "Oslo"), ("Legal", "Rome"), ("Stores", "Bern")))],
        ),
    ],
)
def test_column_names_are_told_from_values(data, expected):
    assert tables(data) == expected


@pytest.mark.parametrize("rest", ["Nut,7\n", '"Nut",7\n'])
def test_unclosed_quote_is_refused_with_its_line(rest):
    with pytest.raises(UnreadableDocumentError, match="quotation mark on line 2"):
        blocks(f'Item,Price\n"Bolt,4\n{rest}')


def test_row_with_a_cell_too_many_is_named():
    source = Source("parts.csv", b"Item,Price\nBolt,4\nNut,1,50\nSaw,9\n")
    list(read(source))

    assert ["Row 3 has more cells" in warning for warning in source.warnings] == [True]


def test_table_in_a_text_loses_its_title_row_and_has_no_row_numbers():
    here = Location(page=2)

    assert list(table_blocks([["Rates", "Rates"], ["Zone", "Fee"], ["A", "4"]], here)) == [
        Paragraph("Rates", here),
        Table(("Zone", "Fee"), (("A", "4"),), here),
    ]
