"""Finds the rows of a table that are no records: totals, which would be counted twice, units and remarks."""

import math
import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import get_args

from citewell.core.notation import DecimalMark
from citewell.ingestion.tabulating.numbers import read_number

Row = Sequence[str]

_TOTAL = (
    r"(?:grand |sub[- ]?|sous[- ])?total(?:s|e|es| général| general| geral)?|totaal|sum|suma|summa|soma|razem|итого"
    r"|всего|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt|gesamtergebnis|[合总總小][计計]|합계"
)
_IS_TOTAL = re.compile(rf"\W*(?:{_TOTAL})\W*", re.IGNORECASE)
_NAMES_TOTAL = re.compile(rf"\b(?:{_TOTAL})\b", re.IGNORECASE)
_IS_STATISTIC = re.compile(r"\W*(?:average|avg|mean|median|durchschnitt|mittelwert|moyenne|promedio)\W*", re.IGNORECASE)
_UNIT = re.compile(r"[-$€£¥%#]|[(\[]\D{1,20}[)\]]|USD|EUR|GBP|kg|pcs|units")
_LONGEST_LABEL = 80
_FOOT = 8
_NESTED = 200


def not_records(rows: Sequence[Row]) -> list[int]:
    """Their positions, in order. A word alone is seldom enough: a customer may be called Total."""
    if len(rows) < 2:
        return []
    end = _before_remarks(rows)
    texts = {cell for row in rows for cell in row if not cell[-1:].isdigit() or " " in cell}
    labels = {text for text in texts if _NAMES_TOTAL.search(text[:_LONGEST_LABEL])}
    named = [at for at in range(1, end) if not labels.isdisjoint(rows[at])]
    sums = _Sums(rows)
    found: list[int] = []
    for at in named:
        if sums.is_total(at, found) or (_is_bare(rows[at], _IS_TOTAL) and _is_thinner(rows, at)):
            found.append(at)
    last = end - 1
    while last > 0 and (last in found or _is_bare(rows[last], _IS_STATISTIC) or _is_bare(rows[last], _IS_TOTAL)):
        found.append(last)
        last -= 1
    if last == end - 1 > 2 and _is_thinner(rows, last) and sums.is_total(last, found):
        found.append(last)
    return sorted({*found, *range(end, len(rows)), *([0] if _gives_units(rows) else [])})


class _Sums:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        self._running = cache(self._add_up)

    def is_total(self, at: int, totals: Sequence[int]) -> bool:
        """Whether one of its figures is the sum of the records since an earlier total, or since the top."""
        row = self._rows[at]
        is_thinner = _is_thinner(self._rows, at)
        if not (is_thinner or _words(row) == 1 or any(_IS_TOTAL.fullmatch(cell[:_LONGEST_LABEL]) for cell in row)):
            return False
        # Only a grand total reaches further back.
        edges = [-1, *totals, at] if at >= len(self._rows) - _FOOT else [-1, *totals[-_NESTED:], at][-_NESTED:]
        spans = [(before + 1, after) for before, after in pairwise(edges)][::-1]
        for column, cell in enumerate(row):
            for mark in get_args(DecimalMark):
                if (number := read_number(cell, mark)) and number.value:
                    running = self._running(column, mark)
                    sums = accumulate(running[end] - running[start] for start, end in spans)
                    for (start, _), total in zip(spans, sums, strict=True):
                        if (is_thinner or at - start > 1) and math.isclose(number.value, total, abs_tol=0.0051):
                            return True
        return False

    def _add_up(self, column: int, mark: DecimalMark) -> list[float]:
        numbers = (read_number(row[column], mark) for row in self._rows)
        return list(accumulate((number.value if number else 0 for number in numbers), initial=0.0))


def _gives_units(rows: Sequence[Row]) -> bool:
    """Whether the first row has only signs such as `$` or `(kg)`, and one of them above a number."""
    pairs = [(cell, below) for cell, below in zip(rows[0], rows[1], strict=True) if cell]
    return all(_UNIT.fullmatch(cell) for cell, _ in pairs) and any(_words([below]) == 0 for _, below in pairs if below)


def _before_remarks(rows: Sequence[Row]) -> int:
    end = len(rows)
    while len(rows[0]) > 2 and end > max(1, len(rows) - _FOOT) and _filled(rows[end - 1]) == 1:
        end -= 1
    # Where other rows have a single value too, such a row is a record.
    return end if end < len(rows) and all(_filled(row) > 1 for row in rows[:end]) else len(rows)


def _is_bare(row: Row, label: re.Pattern[str]) -> bool:
    """Whether it has only that label, and figures."""
    return 1 == _words(row) < _filled(row) and any(label.fullmatch(cell[:_LONGEST_LABEL]) for cell in row)


def _is_thinner(rows: Sequence[Row], at: int) -> bool:
    """Whether it leaves a column empty that the first rows all fill."""
    first = [row for row in rows[: min(at, 30)] if not any(_NAMES_TOTAL.search(cell[:_LONGEST_LABEL]) for cell in row)]
    return any(not cell and all(row[column] for row in first) for column, cell in enumerate(rows[at])) and bool(first)


def _words(row: Row) -> int:
    """Distinct ones, since a merged cell repeats its text."""
    return len({cell for cell in row if cell and not (read_number(cell, "point") or read_number(cell, "comma"))})


def _filled(row: Row) -> int:
    return sum(map(bool, row))
