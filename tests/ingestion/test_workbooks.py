from datetime import date, datetime, time, timedelta
from io import BytesIO

import pytest
import xlwt

from citewell.core.errors import TooLargeError, UnreadableDocumentError
from citewell.ingestion.blocks import Heading, Location, Paragraph, Table
from citewell.ingestion.formats import Source, read
from tests.support.workbooks import ods, xlsx, xlsx_of

SHOWN = [
    (0, "General", "0"),
    (False, "General", "FALSE"),
    (0.1 + 0.2, "General", "0.3"),
    (4006381333931, "General", "4006381333931"),
    ("00731", "@", "00731"),
    (731, "00000", "00731"),
    (5551234, "000-0000", "555-1234"),
    (0.15, "0%", "15%"),
    (0.12345, "0.00%", "12.35%"),
    (2.5, "0", "3"),
    (2.5, "0.0#", "2.5"),
    (1234567.891, "#,##0.00", "1,234,567.89"),
    (5, "#,##0", "5"),
    (-1234.5, '"$"#,##0.00', "-$1,234.50"),
    (-1234.5, "#,##0.00_);[Red](#,##0.00)", "(1,234.50)"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$1,234.50"),
    (12, '0 "days"', "12 days"),
    (2500000, '[>=1000000]0.0,,"M";0', "2.5M"),
    (12345, "0.00E+00", "1.23E+04"),
    (1.75, "# ?/?", "1 3/4"),
    (date(2024, 3, 5), "dd.mm.yyyy", "05.03.2024"),
    (date(2024, 3, 5), "dddd, mmmm d, yyyy", "Tuesday, March 5, 2024"),
    (datetime.fromisoformat("2024-03-05 14:07"), "yyyy-mm-dd hh:mm", "2024-03-05 14:07"),
    (time(14, 7), "h:mm AM/PM", "2:07 PM"),
    (1.5, "[h]:mm", "36:00"),
]


def opened(data, name="book.xlsx"):
    source = Source(name, data)
    return list(read(source)), source.warnings


def tables(data, name="book.xlsx"):
    return [(block.header, block.rows) for block in opened(data, name)[0] if isinstance(block, Table)]


def saved(book):
    output = BytesIO()
    book.save(output)
    return output.getvalue()


@pytest.mark.parametrize("is_1904", [False, True])
def test_xlsx_values_read_as_a_person_sees_them(is_1904):
    def fill(book):
        book.date_1904 = is_1904
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Case", "Value"])
        for row, (value, code, _) in enumerate([*SHOWN, (date(2024, 3, 5), 14, ""), (timedelta(hours=2), 46, "")], 1):
            sheet.write(row, 0, "case")
            sheet.write(row, 1, value, book.add_format({"num_format": code}))

    ((_, rows),) = tables(xlsx(fill))
    assert [row[1] for row in rows] == [*(shown for *_, shown in SHOWN), "2024-03-05", "2:00:00"]


def test_xls_values_read_as_a_person_sees_them():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Cases")
    sheet.write(0, 0, "Case")
    sheet.write(0, 1, "Value")
    sheet.write_merge(1, len(SHOWN), 0, 0, "case")
    for row, (value, code, _) in enumerate(SHOWN, 1):
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=code))

    expected = [(("Case", "Value"), tuple(("case", shown) for *_, shown in SHOWN))]
    assert tables(saved(book), "book.xls") == expected


def test_formula_gives_its_saved_result_or_a_warning():
    def fill(book):
        sheet = book.add_worksheet("Sums")
        sheet.write_column(0, 0, ["Case", "saved", "error", "never calculated"])
        sheet.write(0, 1, "Value")
        sheet.write_formula(1, 1, "=6*7", value=42)
        sheet.write_formula(2, 1, "=1/0", value="#DIV/0!")
        sheet.write_formula(3, 1, "=2+2")

    blocks, warnings = opened(xlsx(fill))
    assert blocks[-1].rows == (("saved", "42"), ("error", "#DIV/0!"), ("never calculated", ""))
    assert ["“Sums” has a formula with no saved result" in warning for warning in warnings] == [True]


def test_merged_title_header_and_cells_apply_to_all_that_they_cover():
    rows = [["Sales"], [], ["Region", "City", "Q1"], [None, None, "Plan", "Real"], ["West", "Bath", 1, 2]]
    blocks, _ = opened(xlsx_of([*rows, [None, "York", 3, 4]], merges=["A1:D1", "A3:A4", "B3:B4", "C3:D3", "A5:A6"]))

    here = Location(sheet="Data")
    body = (("West", "Bath", "1", "2"), ("West", "York", "3", "4"))
    assert blocks == [
        Heading("Data", 2, here),
        Paragraph("Sales", here),
        Table(("Region", "City", "Q1 Plan", "Q1 Real"), body, here, (5, 6)),
    ]


def test_tables_side_by_side_are_parted_but_a_spacer_column_parts_nothing():
    rows = [["Item", "Price", None, "City", "Staff"], ["Bolt", 4, None, "Oslo", 12]]

    assert tables(xlsx_of(rows)) == [(("Item", "Price", "City", "Staff"), (("Bolt", "4", "Oslo", "12"),))]
    assert tables(xlsx_of([*rows, ["Nut", 7]])) == [
        (("Item", "Price"), (("Bolt", "4"), ("Nut", "7"))),
        (("City", "Staff"), (("Oslo", "12"),)),
    ]


def test_chart_empty_and_hidden_sheets_give_no_text_and_a_far_cell_costs_nothing():
    def fill(book):
        sheet = book.add_worksheet("Data")
        sheet.write_column(0, 0, ["Item", "Bolt"])
        sheet.write_column(0, 1, ["Price", 4])
        sheet.write("XFD1048576", "The end")
        book.add_worksheet("Empty")
        hidden = book.add_worksheet("Salaries")
        hidden.write(0, 0, "secret")
        hidden.hide()
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Data!$B$2:$B$2"})
        book.add_chartsheet("Chart").set_chart(chart)

    blocks, warnings = opened(xlsx(fill))
    here = Location(sheet="Data")
    assert blocks[1:] == [Table(("Item", "Price"), (("Bolt", "4"),), here, (2,)), Paragraph("The end", here)]
    assert ["hidden sheet “Salaries”" in warning for warning in warnings] == [True]


def cell(text, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def row(*cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{"".join(cells)}</table:table-row>'


def test_ods_gives_the_text_that_was_shown():
    blank = '<table:table-cell table:number-columns-repeated="16384"/>'
    share = cell("15%<office:annotation/>", 'office:value-type="percentage" office:value="0.15"')
    rows = [
        row(blank, repeats=2),
        row(cell("Zone"), cell("Tax<text:s/>rate")),
        row(cell("West", 'table:number-rows-spanned="2"'), share),
        row("<table:covered-table-cell/>", '<table:table-cell office:value="0"/>'),
        row(blank, repeats=1_000_000),
    ]
    data = ods(
        f'<table:table table:name="Old" table:style-name="off">{row(cell("secret"))}</table:table>'
        f'<table:table table:name="Tax">{"".join(rows)}</table:table>',
        styles='<style:style style:name="off"><style:table-properties table:display="false"/></style:style>',
    )

    assert opened(data, "book.ods")[0][1:] == [
        Table(("Zone", "Tax rate"), (("West", "15%"), ("West", "0")), Location(sheet="Tax"), (4, 5))
    ]


def test_small_file_that_repeats_a_cell_endlessly_is_refused():
    rows = row(cell("x", 'table:number-columns-repeated="999999999"'))

    with pytest.raises(TooLargeError, match="filled cells"):
        opened(ods(f"<table:table>{rows}</table:table>"), "book.ods")


def test_workbook_with_a_password_says_so():
    book = xlwt.Workbook()
    book.add_sheet("Data")
    # The record that marks encryption takes the place of the one that names the code page.
    locked = saved(book).replace(b"\x42\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x01\x00")

    for name, data in [("book.xls", locked), ("book.ods", ods("", manifest="<encryption-data/>"))]:
        with pytest.raises(UnreadableDocumentError, match="needs a password"):
            opened(data, name)


def test_workbook_is_read_by_what_it_holds():
    assert tables(xlsx_of([["Item", "Price"], ["Bolt", 4]]), "export.xls") == [(("Item", "Price"), (("Bolt", "4"),))]
    with pytest.raises(UnreadableDocumentError, match="web page"):
        opened(b"<html><table></table></html>", "export.xls")
