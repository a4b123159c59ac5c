"""A run's table as a file for a spreadsheet, in which stored text cannot become a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from io import BytesIO, StringIO

from citewell.core.results import Cell, CellKind, ResultTable

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?")
# What XML cannot hold or would fold into a line feed, and text that a spreadsheet would take for such an escape.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SPREADSHEET_DIGITS = 15
_FIRST_SPREADSHEET_YEAR = 1900
_WIDEST_COLUMN = 60


def as_csv(table: ResultTable) -> bytes:
    # Without the byte order mark, Excel reads the system's code page.
    return (csv_lines([table.columns]) + csv_lines(table.rows, table.kinds)).encode("utf-8-sig")


def csv_lines(rows: Iterable[Sequence[Cell]], kinds: Sequence[CellKind] | None = None) -> str:
    text = StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_for_csv(cell, kinds[n] if kinds else "text") for n, cell in enumerate(row)] for row in rows)
    return text.getvalue()


def _for_csv(cell: Cell, kind: CellKind) -> Cell:
    if not isinstance(cell, str) or (kind == "number" and _NUMBER.fullmatch(cell)):
        return cell
    return f"'{cell}" if _FORMULA.match(cell) else cell


def without_guard(cell: str) -> str:
    """A cell of one of these files, as it was before it was kept from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def as_xlsx(table: ResultTable) -> bytes:
    # Here, since it takes a while to import and few answers are exported.
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book, file = Workbook(), BytesIO()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Result", "A2"
    for column, (name, kind) in enumerate(zip(table.columns, table.kinds, strict=True), 1):
        values = [name, *(_for_xlsx(row[column - 1], kind) for row in table.rows)]
        for number, value in enumerate(values, 1):
            cell = sheet.cell(number, column)
            if isinstance(value, str):
                cell.value = _NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
                # The prefix keeps it text when someone edits the cell, too.
                cell.data_type, cell.quotePrefix = "s", True
            else:
                cell.value = value
        sheet.cell(1, column).font = Font(bold=True)
        width = max(len(str(value)) for value in values) + 2
        sheet.column_dimensions[get_column_letter(column)].width = min(width, _WIDEST_COLUMN)
    book.save(file)
    return file.getvalue()


def _for_xlsx(cell: Cell, kind: CellKind) -> Cell | date:
    if isinstance(cell, int) and abs(cell) >= 10**_SPREADSHEET_DIGITS:
        return str(cell)
    if kind == "date" and isinstance(cell, str):
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell)
            # A spreadsheet has no time zones, and keeps no microseconds.
            if moment.year >= _FIRST_SPREADSHEET_YEAR and not moment.tzinfo and not moment.microsecond:
                return moment if ":" in cell else moment.date()
    return cell
