"""Words that stand close together on one line, and the rows that these spans form."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from citewell.ingestion.pdf.words import Word

# Distances are in type sizes.
_WIDEST_SPACE = 0.8
_NARROWEST_SPACE = 0.15
_SPACELESS = re.compile("[\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]")

Cells = list[list[list[str]]]
"""Rows of cells, each with its lines."""


@dataclass(slots=True)
class Span:
    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool = False
    cells: Cells | None = None
    """A table takes part in the layout as one large span."""


Row = list[Span]


def is_spaceless(character: str) -> bool:
    return _SPACELESS.match(character) is not None


def spans_of(words: Iterable[Word]) -> list[Span]:
    spans: list[Span] = []
    span = None
    for word in words:
        size = word.bottom - word.top
        if span and abs(word.top + word.bottom - span.top - span.bottom) < max(size, span.size):
            gap = word.left - span.right
            if gap < -size and _runs_leftwards(span.text):
                gap = max(gap, span.left - word.right, 0)
            if -size / 2 < gap < _WIDEST_SPACE * max(size, span.size):
                attached = (word.attached or word.text[0] in ",.;)]") and gap < size * _NARROWEST_SPACE
                _extend(span, Span(word.text, word.left, word.top, word.right, word.bottom, size, word.bold), attached)
                continue
        spans.append(span := Span(word.text, word.left, word.top, word.right, word.bottom, size, word.bold))
    return spans


def rows_of(spans: Iterable[Span]) -> list[Row]:
    """From the top down, each from the left. Spans that touch but were drawn apart are joined."""
    rows: list[Row] = []
    for span in sorted(spans, key=lambda span: span.top + span.size / 2):
        first = rows[-1][0] if rows and not (span.cells or rows[-1][0].cells) else None
        if first and span.top + span.size / 2 - first.top - first.size / 2 < 0.5 * min(span.size, first.size):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [_joined(row) for row in rows]


def whole(row: Row) -> Span:
    if len(row) == 1:
        return row[0]
    longest = max(row, key=lambda span: len(span.text))
    backwards = _runs_leftwards(longest.text)
    text = " ".join(span.text for span in (reversed(row) if backwards else row))
    right, bold = max(span.right for span in row), all(span.bold for span in row if len(span.text) > 3)
    return Span(text, row[0].left, longest.top, right, longest.bottom, longest.size, bold and longest.bold)


def gap_between(above: Row, below: Row) -> float:
    """In type sizes."""
    return (min(span.top for span in below) - max(span.bottom for span in above)) / min(above[0].size, below[0].size)


def usual_size(spans: Sequence[Span]) -> float:
    sizes: Counter[float] = Counter()
    for span in spans:
        sizes[round(span.size, 1)] += len(span.text) * (1 if span.cells else 4)
    return max(sizes, key=sizes.__getitem__, default=1.0)


def _joined(row: Row) -> Row:
    joined: Row = []
    for span in sorted(row, key=lambda span: span.left):
        last = joined[-1] if joined else None
        if last and last.text == span.text and span.left - last.left < span.size / 4:
            # Drawn twice, for a shadow or to look bold.
            continue
        if last and span.left - last.right < span.size / 2 and not _runs_leftwards(span.text):
            _extend(last, span, abs(span.left - last.right) < span.size * _NARROWEST_SPACE)
        else:
            joined.append(span)
    return joined


def _extend(span: Span, more: Span, attached: bool) -> None:
    if not attached and more.text[0] > "\u0e00" and is_spaceless(more.text[0]) and is_spaceless(span.text[-1]):
        attached = more.left - span.right < more.size * 0.4
    if len(more.text) > len(span.text) or (len(span.text) < 3 and more.size > span.size):
        span.top, span.bottom, span.size = more.top, more.bottom, more.size
    if span.bold != more.bold and any(map(str.isalpha, more.text)):
        span.bold = more.bold and not any(map(str.isalpha, span.text))
    span.text += more.text if attached else f" {more.text}"
    span.left, span.right = min(span.left, more.left), max(span.right, more.right)


def _runs_leftwards(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text[:8])
