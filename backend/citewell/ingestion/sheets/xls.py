"""The rows of a workbook from Excel 2003 or before."""

from collections.abc import Iterator
from io import StringIO

import xlrd
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from citewell.core.errors import UnreadableDocumentError
from citewell.ingestion.formats import Source
from citewell.ingestion.sheets.cells import Cell, Row, Sheet
from citewell.ingestion.sheets.excel_numbers import REGIONAL_FORMATS, number_cell
from citewell.ingestion.tables import Merge


def sheets(source: Source) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=source.data, logfile=StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
        )
    except xlrd.biffh.XLRDError as error:
        if "encrypted" in str(error):
            raise UnreadableDocumentError(
                f"{source.name} needs a password. Save a copy without one and upload that."
            ) from error
        raise
    codes = {key: each.format_str for key, each in book.format_map.items()} | REGIONAL_FORMATS
    formats = [codes.get(style.format_key) or "General" for style in book.xf_list]
    epoch = MAC_EPOCH if book.datemode else WINDOWS_EPOCH

    def cell(found: xlrd.sheet.Cell) -> Cell:
        if found.ctype == xlrd.XL_CELL_BOOLEAN:
            return Cell(bool(found.value))
        if found.ctype == xlrd.XL_CELL_ERROR:
            return Cell(xlrd.error_text_from_code.get(int(found.value), "#N/A"))
        if isinstance(found.value, str):
            return Cell(found.value)
        return number_cell(found.value, formats[found.xf_index or 0], epoch)

    def rows(sheet: xlrd.sheet.Sheet) -> Iterator[Row]:
        for index in range(sheet.nrows):
            yield index + 1, {column: cell(each) for column, each in enumerate(sheet.row(index), 1) if each.value != ""}

    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        merges = [Merge(top + 1, left + 1, bottom, right) for top, bottom, left, right in sheet.merged_cells]
        yield Sheet(sheet.name, sheet.visibility != 0, rows(sheet), merges)
        book.unload_sheet(index)
