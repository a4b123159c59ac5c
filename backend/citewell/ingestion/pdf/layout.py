"""From the words of pages to a document's blocks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

from citewell.ingestion.blocks import Block, Heading, ItemList, ListItem, Location, Paragraph, Table
from citewell.ingestion.pdf.alignment import with_tables
from citewell.ingestion.pdf.columns import columns_of
from citewell.ingestion.pdf.continuation import TableWriter
from citewell.ingestion.pdf.grids import take_grids
from citewell.ingestion.pdf.hyphens import Joiner, is_broken
from citewell.ingestion.pdf.margins import Sheet, drop_running_text
from citewell.ingestion.pdf.prose import MARKER, Run, runs_of
from citewell.ingestion.pdf.spans import Span, rows_of, spans_of, usual_size
from citewell.ingestion.pdf.words import Box, Word, turn_box

_LARGER = 1.12
_LONGEST_HEADING = 160
_LONGEST_BOLD_HEADING = 80
_TITLE_WITHIN = 6
_VALUE = re.compile(r"[:：] ?\S*\d")
_SECTION_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})*)\.? ")


def sheets_of(
    number: int, words: Sequence[Word], size: tuple[float, float], *, rules: Sequence[Box] = (), scanned: bool = False
) -> Iterator[Sheet]:
    """One for each direction of writing on the page, that with the most text first."""
    directions = defaultdict(list)
    for word in words:
        directions[word.angle].append(word)
    ranked = sorted(directions.items(), key=lambda entry: -sum(len(word.text) for word in entry[1]))
    for angle, written in ranked:
        upright = [turn_box(rule, -angle) for rule in rules] if angle and not angle % 90 else rules
        tables, rest = take_grids(written, upright) if not angle % 90 else ([], written)
        _, top, _, bottom = turn_box((0, 0, *size), -angle)
        # A skewed page's corners reach beyond its edges.
        spare = (bottom - top - size[round(angle / 90 + 1) % 2]) / 2
        yield Sheet(number, rows_of(tables + spans_of(rest)), top + spare, bottom - spare, scanned)


def blocks_of(sheets: list[Sheet]) -> Iterator[Block]:
    typed_size = usual_size([span for sheet in sheets if not sheet.scanned for span in _spans(sheet)])
    for sheet in sheets:
        sheet.body_size = usual_size(_spans(sheet)) if sheet.scanned else typed_size
    drop_running_text(sheets)
    laid_out = [(sheet, runs_of(list(with_tables(rows)) for rows in columns_of(sheet.rows))) for sheet in sheets]
    yield from _Writer(laid_out).blocks()


def _spans(sheet: Sheet) -> list[Span]:
    return [span for row in sheet.rows for span in row]


@dataclass(frozen=True, order=True)
class _Style:
    """Of a heading. The more prominent sorts first."""

    smallness: float
    depth: int


class _Writer:
    def __init__(self, pages: list[tuple[Sheet, list[Run]]]) -> None:
        self._pages = [(sheet, _whole_headings(runs, sheet)) for sheet, runs in pages]
        lines = [line for _, runs in pages for run in runs for line in run.lines]
        self._joiner = Joiner(part for line in lines for part in line.text.split("\n"))
        self._bold_is_rare = sum(len(line.text) * (1 if line.bold and not line.cells else -1) for line in lines) < 0
        styles = [self._style(run, sheet) for sheet, runs in self._pages for run in runs]
        ranked = sorted({style for style in styles if style})
        self._levels: dict[_Style | None, int] = {style: level for level, style in enumerate(ranked, start=2)}
        if ranked and styles.count(ranked[0]) == 1 and ranked[0] in styles[:_TITLE_WITHIN]:
            self._levels[ranked[0]] = 0

    def blocks(self) -> Iterator[Block]:
        tables = TableWriter(self._joiner)
        mains = {sheet.number: runs for sheet, runs in reversed(self._pages)}
        for sheet, runs in self._pages:
            location = Location(page=sheet.number)
            if runs is mains[sheet.number]:
                _mend_last_word(runs, mains.get(sheet.number + 1, []))
                tables.turn_page(runs)
            for kind, group in groupby(runs, key=partial(self._kind, sheet)):
                if kind is ItemList:
                    yield self._list(list(group), location)
                elif kind is Paragraph:
                    yield from self._paragraphs(list(group), location)
                elif kind is Table:
                    for run in group:
                        yield from tables.blocks(run, location)
                else:
                    for run in group:
                        yield Heading(
                            self._text(run), self._levels.get(self._style(run, sheet), len(self._levels) + 2), location
                        )

    def _kind(self, sheet: Sheet, run: Run) -> type[Block]:
        if run.lines[0].cells:
            return Table
        if self._style(run, sheet):
            return Heading
        return ItemList if MARKER.match(run.lines[0].text) else Paragraph

    def _style(self, run: Run, sheet: Sheet) -> _Style | None:
        first, length = run.lines[0], sum(len(line.text) for line in run.lines)
        scale = first.size / sheet.body_size
        large = scale >= _LARGER and length <= _LONGEST_HEADING
        bold = self._bold_is_rare and scale > 0.95 and length <= _LONGEST_BOLD_HEADING and not run.close
        if first.cells or not (large or (bold and all(line.bold for line in run.lines))):
            return None
        marker = MARKER.match(first.text)
        if (marker and not marker["number"]) or sum(map(str.isalpha, first.text)) < 2 or first.text[0].islower():
            return None
        if run.lines[-1].text[-1] in ".,;。，；" or (not large and _VALUE.search(first.text)):
            return None
        number = _SECTION_NUMBER.match(first.text)
        return _Style(-round(scale, 1), number[1].count(".") if number else 0)

    def _text(self, run: Run) -> str:
        return self._joiner.join([line.text for line in run.lines])

    def _paragraphs(self, runs: list[Run], location: Location) -> Iterator[Paragraph]:
        groups: list[list[str]] = []
        for index, run in enumerate(runs):
            if index and run.close and len(runs[index - 1].lines) == 1:
                groups[-1].append(self._text(run))
            else:
                groups.append([self._text(run)])
        return (Paragraph("\n".join(group), location) for group in groups)

    def _list(self, runs: list[Run], location: Location) -> ItemList:
        items = []
        indents: list[float] = []
        for run in runs:
            first, text = run.lines[0], self._text(run)
            indents = [left for left in indents if first.size / 2 < first.left - left < 10 * first.size]
            marker = MARKER.match(text)
            assert marker
            number = int(marker["number"]) if marker["number"] else None
            items.append(ListItem(text[marker.end() :], number, len(indents)))
            indents.append(first.left)
        return ItemList(tuple(items), location)


def _whole_headings(runs: list[Run], sheet: Sheet) -> list[Run]:
    """A title's two lines are often broken by hand, or centred."""
    joined: list[Run] = []
    for run in runs:
        line = run.lines[0]
        is_large = line.size >= _LARGER * sheet.body_size and (line.bold or line.size >= 1.3 * sheet.body_size)
        if run.close and is_large and len(joined[-1].lines) == 1 and line.text[0].isalpha():
            joined[-1].lines += run.lines
        else:
            joined.append(run)
    return joined


def _mend_last_word(runs: list[Run], following: list[Run]) -> None:
    """A word that is broken over two pages goes to the first."""
    broken = next((run for run in runs[:-4:-1] if not run.lines[0].cells and is_broken(run.lines[-1].text)), None)
    rest = next((run.lines[0] for run in following[:2] if run.lines[0].text[0].islower()), None)
    if broken and rest and not rest.cells and " " in rest.text:
        ending, rest.text = rest.text.split(" ", 1)
        broken.lines.append(replace(broken.lines[-1], text=ending))
