"""Running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from citewell.ingestion.pdf.spans import Row, Span, gap_between

_NUMBER = r"(?P<number>\d{1,4})(?: ?(?:/|of|von|de|sur|di|van|из) ?\d{1,4})?"
_PAGE_NUMBERS = (
    re.compile(rf"^[-–—\[( ]*{_NUMBER}[-–—\]) ]*$"),
    re.compile(
        rf"(?:\b(?:page|p\.|seite|p[aá]gina|sida|strona|стр\.)|第) ?{_NUMBER}(?: ?页.{{0,3}}(?:\d+ ?页)?)?", re.I
    ),
    re.compile(rf" [|·•–—-] {_NUMBER}$"),
    re.compile(rf"^{_NUMBER} [|·•] "),
)
_ROMAN = re.compile(r"(?=.)x{0,3}(?:ix|iv|v?i{0,3})")
_MOST_ROWS = 3
_SET_APART = 0.7
_TITLE_SCALE = 1.3
# Shares of the page's height. Further in, only small print or a row with the page's number can be a header.
_MARGIN = 0.09
_WIDE_MARGIN = 0.2


@dataclass(slots=True)
class Sheet:
    """A page's text in one direction."""

    number: int
    rows: list[Row]
    top: float
    bottom: float
    scanned: bool
    body_size: float = 0


@dataclass(frozen=True, slots=True)
class _Mark:
    span: Span
    words: str
    offset: int | None
    """Its number less the page's, which is the same on every page if it is the page number."""
    place: int
    outermost: bool


def drop_running_text(sheets: Sequence[Sheet]) -> None:
    """A title in large type, or what may be a table's header, stays where it first appears."""
    marked = [(sheet, [_marks(sheet, row) for row in _edge_rows(sheet)]) for sheet in sheets]
    offsets: Counter[int | None] = Counter()
    repeats: Counter[tuple[str, int]] = Counter()
    for _, rows in marked:
        offsets.update({mark.offset for row in rows for mark in row})
        repeats.update({(mark.words, mark.place + off) for row in rows for mark in row for off in (-1, 0, 1)})
    often = 2 if len(sheets) <= 4 else 3
    seen: set[str] = set()
    for sheet, rows in marked:
        dropped = set()
        for row in rows:
            numbers = [mark.offset is not None and (mark.offset == 0 or offsets[mark.offset] >= often) for mark in row]
            heads_table = not any(numbers) and _heads_columns(sheet, [mark.span for mark in row])
            for mark, is_number in zip(row, numbers, strict=True):
                repeated = repeats[mark.words, mark.place] >= often and (is_number or mark.offset is None)
                if (is_number and not mark.words) or (mark.outermost and _ROMAN.fullmatch(mark.span.text)):
                    dropped.add(id(mark.span))
                elif repeated and (mark.outermost or any(numbers)):
                    if mark.words in seen or not (heads_table or mark.span.size >= _TITLE_SCALE * sheet.body_size):
                        dropped.add(id(mark.span))
                    seen.add(mark.words)
                    mark.span.text = mark.words
        if dropped:
            sheet.rows = [kept for row in sheet.rows if (kept := [span for span in row if id(span) not in dropped])]


def _heads_columns(sheet: Sheet, row: Row) -> bool:
    below = next((lower for upper, lower in pairwise(sheet.rows) if upper[0] is row[0]), [])
    return len(row) > 1 and len(below) > 1


def _edge_rows(sheet: Sheet) -> Iterator[Row]:
    rows, reach = sheet.rows, (sheet.bottom - sheet.top) * _WIDE_MARGIN
    counts = range(1, min(_MOST_ROWS + 1, len(rows)))
    head = max(
        (
            n
            for n in counts
            if rows[n - 1][0].bottom < sheet.top + reach and gap_between(rows[n - 1], rows[n]) > _SET_APART
        ),
        default=0,
    )
    foot = max(
        (
            n
            for n in counts
            if rows[-n][0].top > sheet.bottom - reach and gap_between(rows[-n - 1], rows[-n]) > _SET_APART
        ),
        default=0,
    )
    yield from rows[:head]
    yield from rows[max(head, len(rows) - foot) :]


def _marks(sheet: Sheet, row: Row) -> list[_Mark]:
    height = sheet.bottom - sheet.top
    at_edge = row is sheet.rows[0] or row is sheet.rows[-1]
    marks = []
    for span in row:
        inset = min(span.bottom - sheet.top, sheet.bottom - span.top) / height
        outermost = inset < _MARGIN or (at_edge and span.size < 0.95 * sheet.body_size)
        words, offset = span.text, None
        found = next(filter(None, (pattern.search(span.text) for pattern in _PAGE_NUMBERS)), None)
        # A bare number amid a row is a table's cell.
        if found and (at_edge or outermost) and (span is row[0] or span is row[-1] or found.re is not _PAGE_NUMBERS[0]):
            words = (span.text[: found.start()] + span.text[found.end() :]).strip(" |·•–—-,")
            offset = int(found["number"]) - sheet.number
        marks.append(_Mark(span, words, offset, round((span.top - sheet.top) / height * 100), outermost))
    return marks
