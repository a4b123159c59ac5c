"""A sheet's values as its file stores them, whatever the format."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from citewell.core.errors import TooLargeError
from citewell.ingestion.formats import Source
from citewell.ingestion.tables import Merge

MAX_CELLS = 3_000_000

Value = str | bool | int | float | datetime | date | time | timedelta


class Cell(NamedTuple):
    value: Value
    number_format: str = "General"
    shown: str | None = None
    """Where the file also stores the text that its program showed."""


Row = tuple[int, dict[int, Cell]]
"""Its number, and its filled cells by column. Both count from 1."""


@dataclass(frozen=True)
class Sheet:
    name: str
    is_hidden: bool
    rows: Iterable[Row]
    """Can be read once, and only before the next sheet is taken."""
    merges: list[Merge]
    """Complete once the rows have been read."""


def check_cell_count(source: Source, count: int) -> None:
    if count > MAX_CELLS:
        raise TooLargeError(f"{source.name} has more than {MAX_CELLS:,} filled cells. Split it into smaller files.")


def warn_of_formulas(source: Source, sheet: str, count: int) -> None:
    if count:
        source.warn(
            f"Sheet “{sheet}” has {'a formula' if count == 1 else f'{count:,} formulas'} with no saved result. "
            "Open the file in a spreadsheet program, save it, and upload it again."
        )
