"""Finds the tables in rows of text: their column names, and the titles and notes around them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from citewell.ingestion.blocks import Block, Location, Paragraph, Table
from citewell.ingestion.headers import SAMPLE, Line, column_names, header_height, is_note, starts_table

_LONGEST_LIST_ENTRY = 60
_MAX_SIDE_BY_SIDE = 20


class Merge(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


def table_blocks(rows: Iterable[Sequence[str]], location: Location) -> Iterator[Block]:
    """For a table in a text, whose rows have no numbers to cite."""
    lines = (line_of(number, enumerate(row)) for number, row in enumerate(rows))
    for block in grid_blocks([line for line in lines if line.cells], location):
        yield replace(block, row_numbers=()) if isinstance(block, Table) else block


def line_of(number: int, cells: Iterable[tuple[int, str]]) -> Line:
    return Line(number, {column: stripped for column, text in cells if (stripped := text.strip())})


def grid_blocks(lines: Sequence[Line], location: Location) -> Iterator[Block]:
    if len(lines) > 3 and all(line.is_label and len(line.first) <= _LONGEST_LIST_ENTRY for line in lines):
        yield _table([Line(line.number, {0: line.first}) for line in lines], location)
        return
    table: list[Line] = []
    notes: list[Line] = []
    start = 0
    for band in _bands(lines):
        top = 0
        while top < len(band) and _is_outside(lines, start + top, table):
            top += 1
        start += len(band)
        notes += band[:top]
        if top == len(band):
            continue
        if table and not starts_table(band[top : top + SAMPLE], table[:SAMPLE], has_title=bool(notes)):
            table += notes
        else:
            if table:
                yield _table(table, location)
            # Only the last paragraph is repeated above each piece of a table, and what is set apart may be a footnote.
            yield from (_paragraph(part, location) for part in (_bands(notes) if table else [notes]) if part)
            table = []
        table += band[top:]
        notes = []
    if table:
        yield _table(table, location)
    yield from (_paragraph(part, location) for part in _bands(notes))


def spread(lines: Sequence[Line], merges: Iterable[Merge]) -> None:
    """Gives a merged cell's text to each row and column that it covers. A title across the sheet stays one cell."""
    numbers = [line.number for line in lines]
    columns = sorted({column for line in lines for column in line.cells})
    titles = {line.number for line in lines if line.is_label}
    for merge in merges:
        covered = lines[bisect_left(numbers, merge.top) : bisect_right(numbers, merge.bottom)]
        if not covered or (text := covered[0].cells.get(merge.left)) is None:
            continue
        across = columns[bisect_left(columns, merge.left) : bisect_right(columns, merge.right)]
        for line in covered:
            line.cells.update(dict.fromkeys([merge.left] if merge.top in titles else across, text))


def side_by_side(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """Cuts at each empty column that parts two tables. One that is only a spacer has the same rows on both sides."""
    columns = sorted({column for line in lines if not line.is_label for column in line.cells})
    gaps = [left + 1 for left, right in pairwise(columns) if right > left + 1]
    for gap in gaps[:_MAX_SIDE_BY_SIDE]:
        before, after = _within(lines, range(gap)), _within(lines, range(gap, 2**31))
        left, right = ([line for line in side if not line.is_label] for side in (before, after))
        if min(len(left), len(right)) < 2:
            continue
        repeats_names = len(set(left[0].cells.values()) & set(right[0].cells.values())) > 1
        # Columns that are filled in only here and there belong to the rows beside them.
        is_solid = right[-1].number - right[0].number + 1 == len(right)
        has_own_rows = (before[-1].number, left[0].number) != (after[-1].number, right[0].number)
        if is_solid and (has_own_rows or (repeats_names and left[0].first == right[0].first)):
            yield before
            lines = after
    yield lines


def _within(lines: Sequence[Line], columns: range) -> list[Line]:
    parts = (Line(number, {at: text for at, text in cells.items() if at in columns}) for number, cells in lines)
    return [line for line in parts if line.cells]


def _bands(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Runs of rows with no empty one between them."""
    for _, run in groupby(enumerate(lines), key=lambda entry: entry[1].number - entry[0]):
        yield [line for _, line in run]


def _is_outside(lines: Sequence[Line], index: int, table: Sequence[Line]) -> bool:
    return lines[index].is_label if table else is_note(lines[index], lines[index + 1 : index + SAMPLE])


def _paragraph(lines: Sequence[Line], location: Location) -> Paragraph:
    return Paragraph("\n".join(" ".join(dict.fromkeys(line.cells.values())) for line in lines), location)


def _table(lines: Sequence[Line], location: Location) -> Table:
    columns = sorted({column for line in lines for column in line.cells})
    height = header_height(lines)
    # A long export repeats its column names on every printed page.
    body = [line for line in lines[height:] if not height or line.cells != lines[0].cells]
    return Table(
        column_names(lines[:height], columns),
        tuple(tuple(line.cells.get(column, "") for column in columns) for line in body),
        location,
        tuple(line.number for line in body),
    )
