"""Tells column names from values, by how a row differs from those below it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

SAMPLE = 30
"""How many rows are enough to know what a column holds."""

_Kind = Literal["word", "code", "year", "date", "number"]

_YEAR = re.compile(r"(?:19|20)\d\d")
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}(?:[ T][\d:.]+)?|\d{4}-\d\d|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}")
_NUMBER = re.compile(r"(?:[A-Z]{3} )?[-+−(]{0,2}[$€£¥₹]? ?-?\d[\d.,'’ ]*(?:[%$€£¥₹]|[A-Z]{3}|[eE][-+]?\d+)?\)?")
_FIGURES = ("year", "date", "number")
_LONGEST_FIGURE = 40
_IN_PLACE_OF_A_FIGURE = ("-", "–", "—", "?", "n/a", "#n/a", "na", "none", "null", "tbd", "tbc", "unknown", "free")


class Line(NamedTuple):
    """A row that is not empty."""

    number: int
    cells: dict[int, str]
    """The filled ones, by column."""

    @property
    def is_label(self) -> bool:
        return len(self.cells) == 1

    @property
    def first(self) -> str:
        return self.cells[min(self.cells)]


def is_note(line: Line, below: Sequence[Line]) -> bool:
    """Whether it stands above a table and is no part of it: a title, or a remark such as `Exported: | 3 May`."""
    wide = [each for each in below if not each.is_label]
    if line.is_label:
        # A lone name may head the second of two columns, whose first holds the rows' labels.
        return not (wide and len(wide[0].cells) == 2 and min(line.cells) > min(wide[0].cells) and _has_figures(wide[0]))
    if not wide:
        return False
    if len(set(line.cells.values())) == 1 and line.cells.keys() >= wide[0].cells.keys():
        return len(set(wide[0].cells.values())) > 1
    widest = max(wide[:5], key=lambda each: len(each.cells))
    if len(line.cells) >= len(widest.cells) or max(line.cells) >= max(widest.cells):
        return False
    if line.first.endswith(":") or line.first.startswith("#"):
        return True
    if min(line.cells) != min(widest.cells) or max(line.cells) - min(line.cells) >= len(line.cells):
        return False
    is_set_apart = below[0].number > line.number + 1 or _has_figures(line)
    return len(line.cells) == 2 and (
        _stands_out(widest, wide[wide.index(widest) + 1 :]) or (is_set_apart and not _has_figures(widest))
    )


def header_height(lines: Sequence[Line]) -> int:
    """How many of a table's first rows name its columns."""
    if len(lines) > 1 and _is_record(lines[0], lines[1:SAMPLE]):
        return 0
    height = 1
    while height < min(3, len(lines) - 1) and _groups(lines[height - 1], lines[height], lines[height + 1 : SAMPLE]):
        height += 1
    return height + (height < len(lines) - 1 and _gives_units(lines[height], lines[height + 1 : SAMPLE]))


def column_names(header: Sequence[Line], columns: Sequence[int]) -> tuple[str, ...]:
    """A name over a group of columns is put before the name of each."""
    names: dict[int, list[str]] = {column: [] for column in columns}
    for line in header:
        group = ""
        for column in columns:
            has_name_below = line is not header[-1] and column in header[-1].cells
            group = line.cells.get(column, group if has_name_below else "")
            names[column].append(group)
    return tuple(" ".join(filter(None, dict.fromkeys(parts))) for parts in names.values())


def starts_table(band: Sequence[Line], above: Sequence[Line], *, has_title: bool) -> bool:
    """Whether rows that follow an empty one have column names of their own. `above` begins the table before them."""
    line, header, body = band[0], above[0], above[1:]
    columns = {column for each in above for column in each.cells}
    if columns.isdisjoint(line.cells):
        return True
    if not body or len(band) == 1 or _is_record(line, band[1:]):
        return False
    if any(header.cells.get(column) == text for column, text in line.cells.items()):
        return header_height(above) > 0
    if _stands_out(line, band[1:]) or _stands_out(line, body):
        return not any(text.casefold() in _IN_PLACE_OF_A_FIGURE for text in line.cells.values())
    if any(_kind(text) != "word" for text in line.cells.values()):
        return False
    if any(each.cells.get(column) == text for each in (*body, *band[1:]) for column, text in line.cells.items()):
        return False
    has_other_columns = {column for each in band for column in each.cells} != columns
    is_grouped = any(each.is_label for each in body)
    return (has_title and not is_grouped) or (has_other_columns and len(band) > 2)


def _is_record(line: Line, below: Sequence[Line]) -> bool:
    if len(line.cells) == 2 and line.first.endswith(":") and all(each.first.endswith(":") for each in below):
        return True
    if _stands_out(line, below) or (below and min(line.cells) > min(below[0].cells)):
        return False
    # Sizes or quantities across the top of a price list.
    steps = [int(text) for text in list(line.cells.values())[1:] if text.isdecimal() and len(text) < 7]
    if len(steps) == len(line.cells) - 1 > 2 and all(low < high for low, high in pairwise(steps)):
        return False
    return any(_kind(text) == _usual_kind(column, below) in ("number", "date") for column, text in line.cells.items())


def _groups(upper: Line, lower: Line, body: Sequence[Line]) -> bool:
    """Whether `upper` names groups of columns, and `lower` the columns in them."""
    if (
        lower.number != upper.number + 1
        or lower.is_label
        or any(_kind(text) == "number" for text in lower.cells.values())
    ):
        return False
    columns = sorted(upper.cells.keys() | lower.cells.keys())
    neighbours = [(left, right) for left, right in pairwise(columns) if left in upper.cells and left in lower.cells]
    has_merge = any(upper.cells[left] == upper.cells.get(right) for left, right in neighbours)
    has_gap = any(right not in upper.cells for _, right in neighbours)
    shares_a_name = any(lower.cells.get(column, text) == text for column, text in upper.cells.items())
    if has_merge and shares_a_name:
        return True
    return (has_merge or has_gap) and _stands_out(lower, body)


def _gives_units(line: Line, body: Sequence[Line]) -> bool:
    """Whether it only has words such as `kg` or `$`, above numbers."""
    return min(line.cells) > min(body[0].cells) and all(
        _kind(text) == "word" and text.casefold() not in _IN_PLACE_OF_A_FIGURE and _usual_kind(at, body) == "number"
        for at, text in line.cells.items()
    )


def _stands_out(line: Line, others: Sequence[Line]) -> bool:
    """Whether it has words or years where the others have figures or codes, and no figure like theirs."""
    pairs = [(_kind(text), _usual_kind(column, others)) for column, text in line.cells.items()]
    if any(kind == usual and kind in _FIGURES for kind, usual in pairs):
        return False
    return any(
        (kind == "word" and usual not in ("word", None)) or (kind in ("code", "year", "date") and usual == "number")
        for kind, usual in pairs
    ) and not any(kind == usual == "code" for kind, usual in pairs)


def _has_figures(line: Line) -> bool:
    return any(_kind(text) in _FIGURES for text in line.cells.values())


def _usual_kind(column: int, lines: Sequence[Line]) -> _Kind | None:
    kinds = Counter(_kind(line.cells[column]) for line in lines if column in line.cells and not line.is_label)
    return max(kinds, key=kinds.__getitem__, default=None)


def _kind(text: str) -> _Kind:
    if len(text) > _LONGEST_FIGURE or not any(map(str.isdigit, text)):
        return "word"
    if _YEAR.fullmatch(text):
        return "year"
    if _DATE.fullmatch(text):
        return "date"
    return "number" if _NUMBER.fullmatch(text) else "code"
