"""Tables without rules: rows whose gaps line up."""

import re
from collections.abc import Iterator
from itertools import pairwise

from citewell.ingestion.pdf.spans import Cells, Row, Span, gap_between, is_spaceless, whole

_LABEL = re.compile(r"[^\w\s$€£¥#%]|o|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,4})[.)]|\d{1,2}(?:\.\d{1,2})+\.?")
_CURRENCY = frozenset("$€£¥")
_WIDEST_ROW_GAP = 2.6
_WIDEST_LINE_GAP = 0.6

_Column = tuple[float, float]


def with_tables(rows: list[Row]) -> Iterator[Row]:
    """The same rows, with each table among them made into one span."""
    rows = [_attached(row) for row in rows]
    start = 0
    while start < len(rows):
        end, columns = _extent(rows, start)
        if table := _table(rows[start:end], columns):
            yield [table]
            start = end
        else:
            yield rows[start]
            start += 1


def _attached(row: Row) -> Row:
    """A bullet, a clause's number or a currency sign is no cell of its own."""
    if len(row) == 2 and _LABEL.fullmatch(row[0].text) and (len(row[0].text) == 1 or len(row[1].text) > 20):
        return [whole(row)]
    joined: Row = []
    for span in row:
        joined.append(whole([joined.pop(), span]) if joined and joined[-1].text in _CURRENCY else span)
    return joined


def _extent(rows: list[Row], start: int) -> tuple[int, list[_Column]]:
    if len(rows[start]) < 2:
        return start, []
    columns = [(span.left, span.right) for span in rows[start]]
    end, settled = start + 1, columns
    for index in range(start + 1, len(rows)):
        row, gap = rows[index], gap_between(rows[index - 1], rows[index])
        if row[0].cells or gap > _WIDEST_ROW_GAP or row[0].size > 1.15 * rows[start][0].size:
            break
        if index - start > 1 and gap > 1 + 1.5 * max(0, gap_between(rows[start], rows[start + 1]), _step(rows, index)):
            break
        fitting = [span for span in row if len(_touched(columns, span)) < 2]
        if len(fitting) < len(row) and (len(fitting) < 2 or index == start + 1):
            break
        if len(row) == 1 and (index - end > 3 or (gap > _WIDEST_LINE_GAP and index > end)):
            break
        columns = _widened(columns, fitting)
        if len(row) > 1 or (index == end and gap < _WIDEST_LINE_GAP and _carries_on(row, columns)):
            end, settled = index + 1, columns
    return end, settled


def _step(rows: list[Row], index: int) -> float:
    return gap_between(rows[index - 2], rows[index - 1])


def _touched(columns: list[_Column], span: Span) -> list[int]:
    return [index for index, (left, right) in enumerate(columns) if span.left < right and span.right > left]


def _widened(columns: list[_Column], spans: Row) -> list[_Column]:
    merged: list[_Column] = []
    for left, right in sorted([*columns, *((span.left, span.right) for span in spans)]):
        if merged and left < merged[-1][1]:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _carries_on(row: Row, columns: list[_Column]) -> bool:
    return row[0].left >= columns[0][1] or row[0].text[0].islower()


def _table(rows: list[Row], columns: list[_Column]) -> Span | None:
    full = sum(len(row) > 1 for row in rows)
    if full < 2 or len(columns) < 2:
        return None
    size = rows[0][0].size
    # The spaces of justified lines sometimes happen to line up.
    if max(after[0] - before[1] for before, after in pairwise(columns)) < size * (0.6 if full > 3 else 1.4):
        return None
    cells: Cells = []
    for index, row in enumerate(rows):
        line: list[list[str]] = [[] for _ in columns]
        for span in row:
            line[_touched(columns, span)[0]].append(span.text)
        line = [[" ".join(cell)] if cell else [] for cell in line]
        if index and _is_same_row(cells[-1], line, gap_between(rows[index - 1], row)):
            cells[-1] = [above + below for above, below in zip(cells[-1], line, strict=True)]
        else:
            cells.append(line)
    if len(cells) < 2:
        return None
    text = "\n".join(span.text for row in rows for span in row)
    top, bottom, bold = rows[0][0].top, rows[-1][0].bottom, all(span.bold for span in rows[0])
    return Span(text, columns[0][0], top, columns[-1][1], bottom, size, bold, _under_their_names(cells))


def _is_same_row(above: list[list[str]], line: list[list[str]], gap: float) -> bool:
    pairs = [(one[-1], other[0]) for one, other in zip(above, line, strict=True) if one and other]
    if gap > _WIDEST_LINE_GAP or any(not any(map(str.isalpha, one + other)) for one, other in pairs):
        return False
    if gap < -0.15:
        return True
    if not line[0]:
        return not all(line[1:]) or all(b[0].islower() or is_spaceless(b[0]) or len(a) > 25 for a, b in pairs)
    return sum(map(bool, line)) < sum(map(bool, above)) and all(other[0].islower() for _, other in pairs)


def _under_their_names(cells: Cells) -> Cells:
    """A name on the left over numbers on the right looks like two columns, each with a gap."""
    column = 0
    while column + 1 < len(cells[0]):
        filled = [(bool(row[column]), bool(row[column + 1])) for row in cells]
        if filled[0] == (True, False) and not any(first for first, _ in filled[1:]):
            cells = [[*row[:column], row[column] + row[column + 1], *row[column + 2 :]] for row in cells]
        column += 1
    return cells
