"""From what a driver gives to cells that survive JSON, PostgreSQL's jsonb and a browser unchanged."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from citewell.core.results import Cell, CellKind

MAX_CELL_CHARACTERS = 32_000
MAX_RESULT_BYTES = 4_000_000
_LARGEST_EXACT_INTEGER = 2**53 - 1
ISO_DATE = re.compile(r"\d{4}-(0[1-9]|1[0-2])-[0-3]\d(?P<time>[ T]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[+-]\d\d(:?\d\d)?)?)?")


@dataclass(frozen=True)
class Rows:
    columns: list[str]
    kinds: list[CellKind]
    rows: list[list[Cell]]
    is_cut: bool


class RowCollector:
    def __init__(self, max_rows: int) -> None:
        self._max_rows = max_rows
        self._bytes = 0
        self.rows: list[list[Cell]] = []
        self.is_cut = False

    def add(self, values: Sequence[object]) -> bool:
        """False once a cap is reached."""
        row = [to_cell(value) for value in values]
        self._bytes += sum(len(cell.encode()) + 3 if isinstance(cell, str) else 8 for cell in row)
        self.is_cut = len(self.rows) == self._max_rows or self._bytes > MAX_RESULT_BYTES
        if not self.is_cut:
            self.rows.append(row)
        return not self.is_cut


def to_cell(value: object) -> Cell:
    match value:
        case None | bool():
            return value
        case int():
            return value if abs(value) <= _LARGEST_EXACT_INTEGER else str(value)
        case float():
            return value if math.isfinite(value) else str(Decimal(value))
        case Decimal():
            return _decimal(value)
        case bytes():
            return _text("\\x" + value[:MAX_CELL_CHARACTERS].hex())
    return _text(str(value))


def _decimal(number: Decimal) -> Cell:
    if not number.is_finite():
        return str(number)
    if number.copy_abs() <= _LARGEST_EXACT_INTEGER and Decimal(repr(float(number))) == number:
        return int(number) if number.as_tuple().exponent == 0 else float(number)
    return _text(format(number, "f"))


def _text(text: str) -> str:
    if len(text) > MAX_CELL_CHARACTERS:
        text = text[: MAX_CELL_CHARACTERS - 1] + "…"
    return text.replace("\0", "\ufffd")


def decode(data: bytes) -> str:
    return data.decode(errors="replace")
