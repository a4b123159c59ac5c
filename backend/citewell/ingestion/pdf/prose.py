"""Gathers a page's lines into paragraphs and list items."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from citewell.ingestion.pdf.hyphens import is_broken
from citewell.ingestion.pdf.spans import Row, Span, is_spaceless, whole

MARKER = re.compile(r"(?:[•◦▪▫■●○‣⁃➢►\ue000-\uf8ff] ?|[-*–·] |(?P<number>[1-9]\d{0,2})[.)] )(?=\S)")
_CLAUSE = re.compile(
    r"\(?[a-z\d]{1,3}\) |\d{1,2}(?:\.\d{1,2})+\.? [A-Z]|\[\d+\] |[（(]?[一二三四五六七八九十\d]{1,3}[、）]"
)
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"'”’)」』）]*\Z")
_FIELD = re.compile(r"[^.,:，。：]{1,30}(?:: |：)")
_NARROWEST_COLUMN = 9


@dataclass(slots=True)
class Run:
    """Lines that the margin alone has broken, or one table."""

    lines: list[Span]
    row: Row
    """The spans of its first line."""
    close: bool
    """It stands right under the run before it, in the same type."""


def runs_of(columns: Iterable[list[Row]]) -> list[Run]:
    runs: list[Run] = []
    was_full = False
    for rows in columns:
        lines = [whole(row) for row in rows]
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        gaps = sorted((below.top - above.bottom) / below.size for above, below in pairwise(lines))
        leading = min(max(gaps[len(gaps) // 4], 0.1), 1.4) if gaps else 0.2
        for index, (row, line) in enumerate(zip(rows, lines, strict=True)):
            above = runs[-1].lines[-1] if runs else None
            close = joins = False
            if above and not (above.cells or line.cells) and abs(above.size - line.size) < 0.08 * line.size:
                alike = above.bold == line.bold or line.text[0].islower()
                if index:
                    close = alike and line.top - above.bottom < (leading + 0.3) * line.size
                    joins = close and _runs_on(runs[-1], line, left, right)
                else:
                    unfinished = not _SENTENCE_END.search(above.text[-4:]) and not MARKER.match(line.text)
                    joins = alike and unfinished and (was_full or line.text[0].islower())
            if joins:
                runs[-1].lines.append(line)
            else:
                runs.append(Run([line], row, close))
        was_full = len(runs[-1].lines) > 1 and right - lines[-1].right < 2 * lines[-1].size
    return runs


def _runs_on(run: Run, line: Span, left: float, right: float) -> bool:
    first, above = run.lines[0], run.lines[-1]
    ended = _SENTENCE_END.search(above.text[-4:]) is not None
    if marker := MARKER.match(line.text):
        # A sentence may wrap just before a dash, or a number that ends it.
        may_be_stray = marker["number"] != "1" and line.text[0] in "–·123456789"
        if ended or not may_be_stray or MARKER.match(first.text) or right - above.right > 3 * above.size:
            return False
    if is_broken(above.text):
        return True
    if _CLAUSE.match(line.text) or (_FIELD.match(above.text) and _FIELD.match(line.text)):
        return False
    if MARKER.match(first.text) and line.left > first.left + line.size / 2:
        return True
    if not ended and line.text[0].islower() and above.right - left > 0.5 * (right - left):
        return True
    if above.text[:3] == line.text[:3] and (ended or any(map(str.isdigit, line.text.partition(" ")[0]))):
        return False
    if ended and line.left > above.left + line.size * 0.7:
        return False
    if len(run.lines) > 2:
        # An abstract or a quotation has a margin of its own.
        right = max(each.right for each in (*run.lines[-4:], line))
    letters = 2 if is_spaceless(line.text[0]) else len(line.text.partition(" ")[0]) + 2
    needed = letters * (line.right - line.left) / len(line.text)
    slack = 0 if ended else 0.08 * (right - left)
    return right - left > _NARROWEST_COLUMN * line.size and above.right + needed + slack > right
