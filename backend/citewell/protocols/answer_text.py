"""A whole answer as one Markdown text, for clients that show nothing else. It ends with its sources by name."""

import re
from collections.abc import Iterable, Iterator
from typing import get_args

from citewell.assistant.data.replies import as_text
from citewell.core.answers import Reply
from citewell.core.languages import Language
from citewell.core.places import place_of
from citewell.core.results import Cell, Choice, ResultTable
from citewell.core.sayings import catalogue, say, speaking

MAX_ROWS = 100
_SOURCE = re.compile(r"- \[\d+\] ")
_CHOICE = re.compile(r"^\d+\. \*\*(.{1,500}?)\*\*: (.+)$", re.MULTILINE)


def answer_text(reply: Reply, language: Language) -> str:
    with speaking(language):
        return "\n\n".join(filter(None, _paragraphs(reply)))


def without_sources(text: str) -> str:
    """Of an answer that a client sends back. A model would imitate the list, whose numbers are stale."""
    before, _, last = text.rpartition("\n\n")
    lines = last.splitlines()[1:]
    return before if before and lines and all(map(_SOURCE.match, lines)) else text


def choices_in(text: str, question: str) -> list[Choice]:
    """Those that an answer to the question offered. One that repeats the question is labelled by its data source."""
    heading, _, listed = text.rpartition("\n\n")[2].partition("\n")
    if all(heading != catalogue(language).get("heading_choices") for language in get_args(Language)):
        return []
    pairs = _CHOICE.findall(re.sub(r"\\(.)", r"\1", listed))
    return [Choice(label, asked, label if asked.split() == question.split() else None) for label, asked in pairs]


def _paragraphs(reply: Reply) -> Iterator[str]:
    yield reply.answer
    if table := reply.table:
        yield _table(table)
        if table.is_cut or len(table.rows) > MAX_ROWS:
            yield say("rows_cut", count=min(len(table.rows), MAX_ROWS))
    if reply.notice:
        yield as_text(reply.notice)
    if reply.choices:
        choices = [
            f"{number}. **{as_text(each.label)}**: {as_text(each.question)}"
            for number, each in enumerate(reply.choices, 1)
        ]
        yield "\n".join([say("heading_choices"), *choices])
    if reply.citations:
        sources = [f"- [{each.number}] {as_text(place_of(each))}" for each in reply.citations]
        yield "\n".join([say("heading_sources"), *sources])


def _table(table: ResultTable) -> str:
    if not table.rows:
        return ""
    rule = "|" + "|".join("--:" if kind == "number" else "---" for kind in table.kinds) + "|"
    return "\n".join([_row(table.columns), rule, *map(_row, table.rows[:MAX_ROWS])])


def _row(cells: Iterable[Cell]) -> str:
    return f"| {' | '.join(map(_cell, cells))} |"


def _cell(cell: Cell) -> str:
    return as_text(cell) if isinstance(cell, str) else "" if cell is None else str(cell)
