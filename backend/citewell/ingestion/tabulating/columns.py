"""Gives a column the type that all its values fit. One that does not fit, or is in doubt, leaves it as text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from functools import partial
from typing import TypeVar, get_args

from citewell.core.notation import DateOrder, DecimalMark, Notation
from citewell.ingestion.tabulating.dates import read_date
from citewell.ingestion.tabulating.numbers import Number, Stored, read_number

Value = str | int | float | None
Way = TypeVar("Way", DateOrder, DecimalMark)
Read = TypeVar("Read", Number, datetime)

_NO_VALUE = re.compile(
    r"[-–—?.]{0,3}|[$€£] ?-|\\n|n\.?/?a\.?|nan|none|null|nil|tb[cd]|unknown|#[a-z/0]{3,8}[!?]?", re.I
)
_NAMES_A_DATE = re.compile(r"(?<!to.)(?:(?<![a-z])|(?-i:(?=D)))date(?![a-z])|datum\b|\bfecha|日期", re.IGNORECASE)
_TRUTHS = {"true": 1, "false": 0, "wahr": 1, "falsch": 0, "vrai": 1, "faux": 0}
_SAMPLE = 200
_MOSTLY = 0.75


@dataclass(frozen=True)
class Typed:
    sql_type: str
    values: Sequence[Value]
    warning: str = ""


@dataclass
class Survey:
    """Each way in which the whole of a column can be read, by its distinct texts."""

    name: str
    cells: Sequence[str]
    row_numbers: Sequence[int]
    numbers: dict[DecimalMark, dict[str, Number]] = field(init=False)
    dates: dict[DateOrder, dict[str, datetime]] = field(init=False)

    def __post_init__(self) -> None:
        # Where a typed 1.234 and a stored one meet, the typed one decides whether the column is in doubt.
        typed = {cell: cell for cell in self.cells if not isinstance(cell, Stored)}
        self._texts = [typed.get(text, text) for text in dict.fromkeys(self.cells) if not _NO_VALUE.fullmatch(text)]
        self._date_readers: dict[DateOrder, Callable[[str], datetime | None]] = {
            order: partial(read_date, order=order, may_be_number=bool(_NAMES_A_DATE.search(self.name)))
            for order in get_args(DateOrder)
        }
        self._number_readers: dict[DecimalMark, Callable[[str], Number | None]] = {
            mark: partial(read_number, mark=mark) for mark in get_args(DecimalMark)
        }
        self.dates = _readings(self._texts, self._date_readers)
        self.numbers = {} if self.dates else _readings(self._texts, self._number_readers)

    def typed(self, notation: Notation) -> Typed:
        """The notation settles only what the column's own values leave open."""
        if self.dates:
            return self._as_dates(notation.date_order)
        if self.numbers:
            return self._as_numbers(notation.decimal_mark)
        if self._texts and all(text.lower() in _TRUTHS for text in self._texts):
            return Typed("BOOLEAN", [_TRUTHS.get(cell.lower()) for cell in self.cells])
        return self._as_text(self._stray("number", self._number_readers) or self._stray("date", self._date_readers))

    def _as_dates(self, order: DateOrder | None) -> Typed:
        if (doubtful := _in_doubt(self.dates)) and not order:
            return self._as_text(
                f"{self._quoted(doubtful)} can be read with the day or the month first. Choose the order of dates "
                "(dateOrder), or write them as 2024-12-31."
            )
        dates = self.dates[order] if doubtful and order else next(iter(self.dates.values()))
        has_times = any(moment.time() != time() for moment in dates.values())
        written = {text: str(moment if has_times else moment.date()) for text, moment in dates.items()}
        return Typed("DATETIME" if has_times else "DATE", [written.get(cell) for cell in self.cells])

    def _as_numbers(self, mark: DecimalMark | None) -> Typed:
        if (doubtful := _in_doubt(self.numbers)) and not mark:
            return self._as_text(
                f"{self._quoted(doubtful)} can be read with a decimal mark or a thousands separator. Choose the "
                "decimal mark (decimalMark), or write the numbers without separators."
            )
        numbers = self.numbers[mark] if doubtful and mark else next(iter(self.numbers.values()))
        units = list({number.unit: text for text, number in reversed(numbers.items()) if number.unit}.values())
        if len(units) > 1:
            return self._as_text(
                f"{self._quoted(units[0])} and {self._quoted(units[1])} are in different units, and cannot be added "
                "up. Put the unit in a column of its own."
            )
        found = (read_number(cell, "point") if isinstance(cell, Stored) else numbers.get(cell) for cell in self.cells)
        values = [number.value if number else None for number in found]
        is_whole = all(value is None or (value % 1 == 0 and abs(value) < 2**53) for value in values)
        return Typed("INTEGER" if is_whole else "REAL", values)

    def _as_text(self, reason: str) -> Typed:
        values = [str(cell) or None for cell in self.cells]
        return Typed("TEXT", values, reason and f"The column “{self.name}” was kept as text: {reason}")

    def _stray(self, what: str, readers: Mapping[Way, Callable[[str], object]]) -> str:
        texts = set(self._texts)
        sample = [cell for cell in self.cells[:_SAMPLE] if cell in texts]
        fits = {way: sum(read(cell) is not None for cell in sample) for way, read in readers.items()}
        best = max(fits, key=fits.__getitem__)
        if not sample or fits[best] < _MOSTLY * len(sample):
            return ""
        stray = next(text for text in self._texts if readers[best](text) is None)
        # Such as 00731 among postcodes: the column holds codes, and is rightly text.
        if stray.isdecimal() and what == "number":
            return ""
        return f"{self._quoted(stray)} is not a {what} like the others. Mend it and upload the file again."

    def _quoted(self, text: str) -> str:
        return f"“{text[:40]}” in row {self.row_numbers[self.cells.index(text)]}"


def shown_notation(surveys: Sequence[Survey]) -> Notation:
    """What the columns that can be read in only one way agree on."""
    return Notation(_agreed(each.dates for each in surveys), _agreed(each.numbers for each in surveys))


def _agreed(readings: Iterable[Mapping[Way, object]]) -> Way | None:
    ways = {way for reading in readings if len(reading) == 1 for way in reading}
    return ways.pop() if len(ways) == 1 else None


def _readings(texts: Sequence[str], readers: Mapping[Way, Callable[[str], Read | None]]) -> dict[Way, dict[str, Read]]:
    readings: dict[Way, dict[str, Read]] = {}
    for way, read in readers.items():
        found: dict[str, Read] = {}
        other = next(iter(readings.values()), {})
        for text in texts:
            # Bare digits read the same either way, and a long column need not hold them twice.
            if (value := (other.get(text) if text.isdecimal() else None) or read(text)) is None:
                break
            found[text] = value
        if texts and len(found) == len(texts):
            readings[way] = found
    return readings


def _in_doubt(readings: Mapping[Way, Mapping[str, object]]) -> str | None:
    first, *others = readings.values()
    return next((text for other in others for text in first if first[text] != other[text]), None)
