"""Reading order. Text is in columns where a gutter has prose on both sides; other gaps are left for tables."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from citewell.ingestion.pdf.spans import Row, Span, gap_between, is_spaceless, rows_of, whole

_NARROWEST_GUTTER = 0.6
_NARROWEST_COLUMN = 6
_MOST_GUTTERS = 12
_DEEPEST = 12
_MUCH_PROSE = 6


def columns_of(rows: list[Row], depth: int = 0) -> Iterator[list[Row]]:
    """Stretches of rows, each to be read from the top down."""
    for gutter in _gutters(rows) if depth < _DEEPEST else ():
        for start, end in _bands(rows, gutter):
            left, right = _sides(rows[start:end], gutter)
            if _are_columns(left, right, gutter):
                for part in rows[:start], left, right, rows[end:]:
                    yield from columns_of(part, depth + 1)
                return
    if rows:
        yield rows


def _gutters(rows: list[Row]) -> list[float]:
    """Just left of where several long lines begin."""
    margin = min((row[0].left for row in rows), default=0)
    starts = Counter(
        round(span.left - span.size * _NARROWEST_GUTTER / 2)
        for row in rows
        for span in row
        if span.left > margin + _NARROWEST_COLUMN * span.size and _length(span) >= 3
    )
    return sorted(x for x, _ in starts.most_common(_MOST_GUTTERS) if sum(starts[x + off] for off in range(-3, 4)) > 1)


def _bands(rows: list[Row], gutter: float) -> Iterator[tuple[int, int]]:
    def crosses(index: int) -> bool:
        return any(span.left < gutter < span.right for span in rows[index])

    for crossed, group in groupby(range(len(rows)), key=crosses):
        band = list(group)
        beside = [index for index in band if rows[index][-1].left >= gutter]
        if crossed or not beside:
            continue
        start, end = band[0], band[-1] + 1
        breaks = [index for index in band[1:] if gap_between(rows[index - 1], rows[index]) > 1]
        # Short lines that are set apart above or below the columns belong to the text of full width.
        first = next((index for index in beside if _length(rows[index][-1]) >= 3), start)
        start = max((index for index in breaks if index <= first), default=start)
        if end < len(rows):
            end = min((index for index in breaks if index > beside[-1] and index >= end - 2), default=end)
        yield start, end


def _sides(rows: list[Row], gutter: float) -> tuple[list[Row], list[Row]]:
    spans = [span for row in rows for span in row]
    return rows_of(s for s in spans if s.left < gutter), rows_of(s for s in spans if s.left >= gutter)


def _are_columns(left: list[Row], right: list[Row], gutter: float) -> bool:
    near = [row[0] for row in right if row[0].left < gutter + 4 * row[0].size]
    far = [whole(row) for row in left if all(b.left - a.right < 1.5 * a.size for a, b in pairwise(row))]
    if len(near) < 2 or len(far) < 2:
        return False
    left_wraps, right_wraps = _wraps(far), _wraps(near)
    if left_wraps >= max(_MUCH_PROSE, len(left) / 3) and (right_wraps or all(len(row) == 1 for row in right)):
        return True
    if len(far) < 0.6 * len(left):
        return False
    lengths = [median(map(_length, side)) for side in (far, near)]
    if left_wraps >= len(far) / 4 and right_wraps >= len(near) / 4:
        return min(lengths) >= 3
    widths = sorted(max(span.right - span.left for span in side) for side in (far, near))
    return min(lengths) >= 5 and widths[0] > 0.6 * widths[1] and not _begin_rows(far, near)


def _wraps(lines: list[Span]) -> int:
    """How many lines carry on a sentence from the line above."""
    width = max(line.right - line.left for line in lines)
    return sum(
        above.right - above.left > 0.6 * width
        and below.top - above.bottom < above.size * 1.2
        and _length(above) >= 3
        and above.text[-1] not in ".!?。！？"
        and (below.text[0].islower() or (is_spaceless(below.text[0]) and above.right - above.left > 0.9 * width))
        for above, below in pairwise(lines)
    )


def _begin_rows(left: list[Span], right: list[Span]) -> bool:
    """Under two short column names, long lines are cells."""
    level = abs(left[0].top - right[0].top) < left[0].size / 2
    return level and len(left) == len(right) and max(_length(left[0]), _length(right[0])) < 3


def _length(span: Span) -> float:
    """In words, or what they would be in a script without spaces."""
    if span.cells:
        return 0
    return span.text.count(" ") + 1 + (0 if span.text.isascii() else sum(map(is_spaceless, span.text)) / 3)
