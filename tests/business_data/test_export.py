import csv
from datetime import datetime
from io import BytesIO, StringIO

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from citewell.core.results import ResultTable
from citewell.runs.export import as_csv, as_xlsx

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1"]
TEXTS = ["Köln, 北京", 'a "b";\n=c', "https://example.com", "#N/A", "007", "bell\x07"]
NUMBERS = [-5, 2.5, "-12345678901234567.89", 9007199254740991, None]


def column(kind, cells):
    return ResultTable("", ["=head"], [[cell] for cell in cells], [kind], is_cut=False, data_source="Shop")


def through_csv(table):
    data = as_csv(table)
    assert data.startswith(b"\xef\xbb\xbf")
    return [row[0] for row in csv.reader(StringIO(data.decode("utf-8-sig"), newline=""))]


def through_xlsx(table):
    return list(load_workbook(BytesIO(as_xlsx(table))).active["A"])


def test_no_text_in_a_csv_starts_a_formula_and_numbers_keep_their_digits():
    assert through_csv(column("text", FORMULAS + TEXTS)) == ["'=head", *(f"'{each}" for each in FORMULAS), *TEXTS]
    assert through_csv(column("number", NUMBERS))[1:] == ["-5", "2.5", "-12345678901234567.89", "9007199254740991", ""]


def test_text_in_a_workbook_stays_text_and_numbers_and_dates_are_typed():
    cells = through_xlsx(column("text", FORMULAS + TEXTS))
    assert [unescape(cell.value) for cell in cells] == ["=head", *FORMULAS, *TEXTS]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    numbers = [cell.value for cell in through_xlsx(column("number", NUMBERS))[1:5]]
    assert numbers == [-5, 2.5, "-12345678901234567.89", "9007199254740991"]
    dates = ["2024-01-31", "2024-01", "1850-01-01", "2024-01-31 10:00:00+00"]
    day = datetime.fromisoformat(dates[0])
    assert [cell.value for cell in through_xlsx(column("date", dates))[1:]] == [day, *dates[1:]]
