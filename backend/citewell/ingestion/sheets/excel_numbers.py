"""What XLS and XLSX share: a date is a number, and only its format says so."""

from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

from citewell.ingestion.sheets.cells import Cell

# The file leaves the look of these to each computer's region, so they are shown in the form that all can read.
REGIONAL_FORMATS = {
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 55), 57, 58], "yyyy-mm-dd"),
    **dict.fromkeys([*range(32, 36), 55, 56], "hh:mm:ss"),
    22: "yyyy-mm-dd hh:mm",
}
STANDARD_FORMATS = {**BUILTIN_FORMATS, **REGIONAL_FORMATS, 44: '"$"#,##0.00;("$"#,##0.00)', 47: "mm:ss.0"}


def number_cell(number: float, number_format: str, epoch: datetime) -> Cell:
    is_date, is_duration = _meaning(number_format)
    if not is_date:
        return Cell(number, number_format)
    with suppress(OverflowError, ValueError):
        return Cell(from_excel(number, epoch, timedelta=is_duration), number_format)
    return Cell(number)


@lru_cache(maxsize=1024)
def _meaning(number_format: str) -> tuple[bool, bool]:
    return is_date_format(number_format), is_timedelta_format(number_format)
