"""The rows of an Excel workbook.

openpyxl's parts are used one by one. Whole, it either holds every cell in memory or loses the merged ranges, and it
cannot tell an empty cell from a formula that was never calculated.
"""

import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.formats import Source
from citewell.ingestion.sheets.cells import Cell, Row, Sheet, warn_of_formulas
from citewell.ingestion.sheets.excel_numbers import STANDARD_FORMATS, number_cell
from citewell.ingestion.tables import Merge


def sheets(source: Source) -> Iterator[Sheet]:
    # Its warnings are about what would be lost on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    book: Any = ExcelReader(BytesIO(source.data), read_only=True, data_only=True, keep_links=False)
    book.read_manifest()
    book.read_strings()
    book.read_workbook()
    apply_stylesheet(book.archive, book.wb)
    found = list(book.parser.find_sheets())
    if not found:
        raise UnreadableDocumentError(
            f"{source.name} has no sheets, or is in the Strict Open XML format. Save it as a plain Excel workbook."
        )
    codes = STANDARD_FORMATS | dict(enumerate(book.wb._number_formats, start=BUILTIN_FORMATS_MAX_SIZE))
    formats = {index: codes.get(style.numFmtId, "General") for index, style in enumerate(book.wb._cell_styles)}
    is_stale = b'fullCalcOnLoad="1"' in book.archive.read(book.parser.workbook_part_name)

    def rows(name: str, path: str, merges: list[Merge]) -> Iterator[Row]:
        with book.archive.open(path) as file:
            parser: Any = _Parser(file, book.shared_strings, data_only=True)
            parser.is_stale = is_stale
            for number, found in parser.parse():
                yield (
                    number,
                    {
                        each["column"]: _cell(each["value"], formats.get(each["style_id"], "General"), book)
                        for each in found
                        if each["value"] is not None
                    },
                )
        for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
            merges.append(Merge(merged.min_row, merged.min_col, merged.max_row, merged.max_col))
        warn_of_formulas(source, name, parser.uncalculated)

    for sheet, link in found:
        if link.Type.endswith("/worksheet"):
            merges: list[Merge] = []
            yield Sheet(sheet.name, sheet.state != "visible", rows(sheet.name, link.target, merges), merges)


def _cell(value: Any, number_format: str, book: Any) -> Cell:
    if type(value) in (int, float):
        return number_cell(value, number_format, book.wb.epoch)
    return Cell(unescape(value) if isinstance(value, str) else value, number_format)


class _Parser(WorkSheetParser):
    uncalculated = 0
    is_stale = False
    """Programs that cannot calculate store 0 as each result, and ask Excel to calculate on opening."""

    def parse_row(self, row: Any) -> Any:
        # Heights and styles of rows would pile up, a million of them on a sheet that is formatted to its end.
        self.row_dimensions.clear()
        return super().parse_row(row)

    def parse_cell(self, element: Element) -> Any:
        cell = super().parse_cell(element)
        # A formula whose result is an empty text has the type "str".
        is_blank = cell["value"] is None or (self.is_stale and element.get("t") != "b" and cell["value"] == 0)
        if is_blank and element.get("t") != "str" and element.find(FORMULA_TAG) is not None:
            cell["value"] = None
            self.uncalculated += 1
        return cell
