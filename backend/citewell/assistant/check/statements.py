"""A source as the statements that a claim can rest on: sentences, list items and table rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from citewell.assistant.check.values import Value, values_offered
from citewell.assistant.layout import Unit, cells_of, units_of
from citewell.assistant.sources import Source
from citewell.knowledge.terms import codes_in, content_terms

_STRETCH = re.compile(r"\S.{0,700}(?:(?=\s)|\Z)|\S{1,700}")
_BULLET = re.compile(r"(?:-|\d{1,9}\.) ")
_MAX_COLUMN_WORDS = 6
_LABEL = re.compile(r"[^:]{1,40}(?=: )")


@dataclass(frozen=True, eq=False)
class Statement:
    source: Source
    start: int
    end: int
    text: str
    """A row has the names of its columns."""
    lead_in: str
    """What introduces its list or table."""
    subject: frozenset[str]
    """The terms that tell a row or a record from its neighbours."""

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(content_terms(self.text))

    @cached_property
    def values(self) -> list[Value]:
        return values_offered(f"{title_of(self.source)}\n{self.lead_in}\n{self.text}")


def title_of(source: Source) -> str:
    name = re.sub(r"[-_](?=\D)", " ", PurePosixPath(source.citation.document).stem)
    return ", ".join([name, *source.citation.heading])


def statements_of(source: Source) -> Iterator[Statement]:
    lead_in = ""
    table: int | None = None
    for unit in units_of(source.text):
        if unit.kind == "row":
            if _is_form(unit) and table != unit.block:
                table, end = unit.block, source.text.rindex("\n| ---", 0, unit.start)
                yield _row(source, replace(unit, start=source.text.rfind("\n", 0, end) + 1, end=end), lead_in)
            yield _row(source, unit, lead_in)
            continue
        bullet = _BULLET.match(source.text, unit.start) if unit.kind == "item" else None
        for stretch in _STRETCH.finditer(source.text, bullet.end() if bullet else unit.start, unit.end):
            label = _LABEL.match(stretch[0]) if bullet else None
            subject = content_terms(label[0]) if label else codes_in(stretch[0])
            yield Statement(source, *stretch.span(), stretch[0], lead_in if bullet else "", frozenset(subject))
            if not bullet:
                lead_in = stretch[0]


def _is_form(row: Unit) -> bool:
    """A table of names and values, whose first row only looks like a header."""
    return len(row.columns) == 2 and len(row.columns[1].split()) > _MAX_COLUMN_WORDS


def _row(source: Source, row: Unit, lead_in: str) -> Statement:
    cells = [source.text[start:end] for start, end in cells_of(source.text, (row.start, row.end))]
    text = "; ".join(f"{column}: {cell}" for column, cell in zip(row.columns, cells, strict=False) if cell)
    if _is_form(row):
        text = ": ".join(cells)
    name = next((cell for cell in cells if any(map(str.isalpha, cell)) and not cell[0].isdigit()), "")
    return Statement(source, row.start, row.end, text, lead_in, frozenset(content_terms(name or " ".join(cells[:1]))))


def about(terms: frozenset[str], statements: Sequence[Statement]) -> list[Statement]:
    """Less the rows and records of other things than the terms name."""
    matches = {(each.subject & terms, each.subject <= terms) for each in statements if each.subject & terms}
    if not matches:
        return list(statements)
    best = {
        (named, whole)
        for named, whole in matches
        if not any(named < other for other, _ in matches) and (whole or (named, True) not in matches)
    }
    return [each for each in statements if not each.subject or (each.subject & terms, each.subject <= terms) in best]


def as_premise(statements: Sequence[Statement]) -> str:
    """For the model to read: each source's statements under its title."""
    parts: dict[str, None] = {}
    for statement in statements:
        parts |= dict.fromkeys([f"{title_of(statement.source)}:", statement.lead_in, statement.text])
    return " ".join(part if part[-1] in ".:!?" else f"{part}." for part in parts if part)
