import sqlite3
from contextlib import closing
from datetime import date
from io import BytesIO

import pytest
from openpyxl import Workbook

from citewell.core.notation import Notation
from citewell.ingestion.formats import Source
from citewell.ingestion.tabulating.database import tabulate
from citewell.runs.callers import OPERATOR
from citewell.server.wiring import open_backend
from tests.support.server import COLLECTIONS, DOCUMENTS, body
from tests.support.waiting import eventually

SOURCES = "/api/admin/data-sources"


@pytest.fixture
def tables(tmp_path):
    def read(data, name="sales.csv", **notation):
        """Gives each table's rows, its column names first, and the warnings."""
        source, path = Source(name, data.encode() if isinstance(data, str) else data), tmp_path / "tables.db"
        path.unlink(missing_ok=True)
        tabulate(source, Notation(**notation), path)
        with closing(sqlite3.connect(path)) as database:
            names = [name for (name,) in database.execute("SELECT name FROM sqlite_master")]
            cursors = {name: database.execute(f'SELECT * FROM "{name}"') for name in names}
            found = {name: [tuple(each[0] for each in rows.description), *rows] for name, rows in cursors.items()}
        return found, " ".join(source.warnings)

    return read


def column(tables, cells, **notation):
    text = "item;value\n" + "".join(f"thing {letter};{cell}\n" for letter, cell in zip("abcde", cells, strict=False))
    found, warnings = tables(text, **notation)
    return [value for _, value in found["sales"][1:]], warnings


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.50", "$7", "(12.00)", "n/a"], [1234.5, 7, -12, None]),
        (["1.234,50 €", "1.000", "3,5-", "1\u00a0000,25"], [1234.5, 1000, -3.5, 1000.25]),
        (["1'200.50", "12,34,567", "−4"], [1200.5, 1234567, -4]),
        (["15%", "7.5 %"], [0.15, 0.075]),
        (["00731", "10115", "20095", "80331", "50667"], ["00731", "10115", "20095", "80331", "50667"]),
        (["12345678901234567890", "+4930123456"], ["12345678901234567890", "+4930123456"]),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["1/2/24 1:05 PM", "2/13/24"], ["2024-01-02 13:05:00", "2024-02-13 00:00:00"]),
        (
            ["01.02.2024", "5 Mar 2024", "March 6, 2024", "2024年3月7日"],
            ["2024-02-01", *(f"2024-03-0{n}" for n in "567")],
        ),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_values_are_read_as_people_write_them(tables, cells, expected):
    assert column(tables, cells) == (expected, "")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/02/2024", "03/04/2024"], "“01/02/2024” in row 2 can be read with the day or the month first"),
        (["12", "1.234"], "“1.234” in row 3 can be read with a decimal mark"),
        (["$5", "€6"], "different units"),
        (["1", "2", "about 3", "4", "5"], "“about 3” in row 4 is not a number"),
    ],
)
def test_a_column_in_doubt_stays_text_and_says_why(tables, cells, cause):
    values, warnings = column(tables, cells)
    assert values == cells
    assert cause in warnings


def test_doubt_is_settled_by_the_admin_or_by_the_rest_of_the_file(tables):
    assert column(tables, ["01/02/2024"], date_order="month-first") == (["2024-01-02"], "")
    assert column(tables, ["1.234"], decimal_mark="comma") == ([1234], "")
    assert tables("item;units;price\nbolt;1.234;0,5\n")[0]["sales"][1] == ("bolt", 1234, 0.5)
    serials = tables("OrderDate,Sales to date\n45306,45306\n20240116,45307\n")[0]["sales"]
    assert serials[1:] == [("2024-01-15", 45306), ("2024-01-16", 45307)]
    assert tables('item,units\nbolt,"1,234"\n')[0]["sales"][1] == ("bolt", 1234)


@pytest.mark.parametrize(
    "rows",
    [
        "{0}{1}Total,,100\n",
        "{0}{1}\nGrand total:,,99\nAverage,,25\nSource: the ledger\n",
        "{0}North total,,30\n{1}South total,,70\nAll,,100\n",
        "{0}{1},,100\n",
        "{0}North,Total,30\n{1}South,Total,70\nEurope total,,100\nWorld total,,100\n",
    ],
)
def test_titles_totals_and_remarks_are_no_records(tables, rows):
    rows = rows.format("North,Acme,10\nNorth,Bolt,20\n", "South,Total,25\nSouth,Total Energy,45\n")
    found, warnings = tables(f"Sales report\nMay 2024\n\nregion,client,amount\n{rows}")
    assert [amount for *_, amount in found["sales"]] == ["amount", 10, 20, 25, 45]
    assert "left out" in warnings


def test_a_workbook_gives_a_table_for_each_sheet_with_its_stored_values(tables):
    book = Workbook()
    book.active.append(["code", "Price", None, "price", "sold"])
    for code in (731, 732):
        book.active.append([code, 1.234, "x", 2, date(2024, 1, 2)])
        book.active.cell(book.active.max_row, 1).number_format = "00000"
        book.active.cell(book.active.max_row, 2).number_format = "0.0"
    for name, state in (("Q1.stock", "visible"), ("Pay", "hidden")):
        sheet = book.create_sheet(name)
        sheet.sheet_state = state
        sheet.append(["item", "count"])
        sheet.append(["bolt", 5])
    book.create_sheet("Empty")
    book.save(file := BytesIO())

    found, warnings = tables(file.getvalue(), "2024/sales.xlsx")

    assert found == {
        "sales": [
            ("code", "Price", "column 3", "price 2", "sold"),
            *[(code, 1.234, "x", 2, "2024-01-02") for code in ("00731", "00732")],
        ],
        "Q1 stock": [("item", "count"), ("bolt", 5)],
    }
    assert "“Pay”" in warnings


def ledger(rows):
    return "item,amount\n" + "".join(f"part {number},{number}\n" for number in range(1, rows + 1))


async def make_source(admin, document, **fields):
    return await admin.post(f"{SOURCES}/from-document", json={"documentId": document["id"], **fields})


async def test_a_source_follows_its_document(server, admin, guest, config, urls, models):
    assert (await make_source(admin, await admin.upload("note.md", "Some words.", "Private"))).status_code == 400
    document = await admin.upload("ledger.csv", ledger(3))
    source = body(await make_source(admin, document))
    assert body(await make_source(admin, document))["id"] == source["id"]
    assert body(await guest.get("/api/portal"))["dataSources"] == ["ledger"]

    async with open_backend(config, urls, models) as replica:

        async def total():
            dataset = await replica.data_sources.named(OPERATOR, "ledger")
            return (await dataset.run("SELECT SUM(amount) FROM ledger", caller=OPERATOR, origin="plain")).rows

        assert await total() == [[6]]
        await admin.upload("ledger.csv", ledger(4))
        assert await total() == [[10]]
        assert (await admin.upload("ledger.csv", 'item,amount\n"part,1\nnut,2\n'))["status"] == "failed"
        assert await total() == [[10]]

        await admin.upload("ledger.csv", "item;amount\nbolt;1.500\nnut;2\n")
        assert "decimalMark" in body(await admin.get(f"{SOURCES}/{source['id']}"))["warnings"][0]
        for mark, expected in (("comma", 1502), ("point", 3.5)):
            assert body(await make_source(admin, document, decimalMark=mark))["warnings"] == []
            assert await total() == [[expected]]

    body(await admin.post(f"{DOCUMENTS}/move", json={"ids": [document["id"]], "collection": "Private"}))
    assert body(await guest.get("/api/portal"))["dataSources"] == []

    for collection in body(await admin.get(COLLECTIONS))["items"]:
        body(await admin.delete(f"{COLLECTIONS}/{collection['id']}"))
    assert body(await admin.get(SOURCES))["total"] == 0

    async def nothing_is_left():
        return not any(path.is_file() for path in (config.home / "files").rglob("*"))

    await eventually(nothing_is_left)


async def test_the_total_of_a_300_row_csv_is_the_true_total(admin, guest):
    body(await make_source(admin, await admin.upload("ledger.csv", ledger(300) + "Total,45150\n")))

    assert (await guest.ask("What is the total amount?"))["table"]["rows"] == [[45150]]
