"""A whole answer as one Markdown text, for clients that show nothing else. It ends with its sources by name."""

from collections.abc import Iterable, Iterator

from citewell.assistant.data.replies import as_text
from citewell.core.answers import Reply
from citewell.core.languages import Language
from citewell.core.places import place_of
from citewell.core.results import Cell, ResultTable
from citewell.core.sayings import say, speaking

MAX_ROWS = 100


def answer_text(reply: Reply, language: Language) -> str:
    with speaking(language):
        return "\n\n".join(filter(None, _paragraphs(reply)))


def _paragraphs(reply: Reply) -> Iterator[str]:
    yield reply.answer
    if table := reply.table:
        yield _table(table)
        if table.is_cut or len(table.rows) > MAX_ROWS:
            yield say("rows_cut", count=min(len(table.rows), MAX_ROWS))
    if reply.notice:
        yield as_text(reply.notice)
    if reply.choices:
        choices = [f"{n}. {as_text(f'{each.label}: {each.question}')}" for n, each in enumerate(reply.choices, 1)]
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
