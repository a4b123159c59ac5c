"""A passage as the reader sees it, and the way back from its span to the passage."""

from collections.abc import Sequence
from itertools import zip_longest

from citewell.assistant.excerpts import Excerpt, excerpt_around, excerpt_of, stretched
from citewell.assistant.layout import Range, Unit, cells_of
from citewell.knowledge.terms import passage_text
from citewell.retrieval.evidence import Hit


class Reading:
    """The reader learnt on prose, so headings open the text and each cell follows its column's name."""

    def __init__(self, hit: Hit, units: Sequence[Unit], *, is_record: bool = False) -> None:
        self.hit = hit
        self.is_record = is_record
        self.units = units
        self.title = passage_text(hit.heading, "")
        self.body = ""
        self._copied: list[tuple[int, Range]] = []
        for unit, following in zip_longest(units, units[1:]):
            if unit.kind == "row":
                self._add_row(unit)
            else:
                self._copy((unit.start, unit.end))
            if following:
                self.body += " " if following.line == unit.line else "\n"

    @property
    def text(self) -> str:
        return self.title + self.body

    def in_passage(self, start: int, end: int) -> Range | None:
        """From offsets in `body`. None for a span that is only a column's name."""
        parts = [
            (first + max(start - at, 0), min(first + end - at, last))
            for at, (first, last) in self._copied
            if at < end and start < at + last - first
        ]
        return (parts[0][0], parts[-1][1]) if parts else None

    def excerpt(self, span: Range) -> Excerpt:
        """A record is quoted whole if it fits, since one field does not show whose it is."""
        if self.is_record and len((whole := excerpt_of(self.hit.text, self.units, span)).units) == len(self.units):
            return whole
        return excerpt_around(self.hit.text, self.units, span)

    def with_rivals(self, excerpt: Excerpt, rivals: Sequence[int]) -> Excerpt:
        """Where the reader wavers between sentences, the asker gets them all. `rivals` are offsets in `body`."""
        for rival in rivals:
            if place := self.in_passage(rival, rival + 1):
                excerpt = stretched(excerpt, self.units, place)
        return excerpt

    def _add_row(self, row: Unit) -> None:
        separator = ""
        for index, (start, end) in enumerate(cells_of(self.hit.text, (row.start, row.end))):
            if start < end:
                column = row.columns[index] if index < len(row.columns) else ""
                self.body += separator + (f"{column}: " if column else "")
                self._copy((start, end))
                separator = ", "
        self.body += "."

    def _copy(self, source: Range) -> None:
        self._copied.append((len(self.body), source))
        self.body += self.hit.text[source[0] : source[1]]
