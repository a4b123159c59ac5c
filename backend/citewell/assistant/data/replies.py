"""Answers about business data that no model wrote. Names and stored values stay text in their Markdown."""

from collections.abc import Sequence

from citewell.assistant.excerpts import escape
from citewell.assistant.sources import cite_query
from citewell.business_data.dataset import Dataset
from citewell.business_data.plain.readings import Unclear, Understood
from citewell.core.answers import Reply
from citewell.core.results import Choice, ResultTable
from citewell.tools.business_data import contents

_NAMED_SOURCES = 5
_CONTENTS_LENGTH = 120


def as_text(text: str) -> str:
    return escape(" ".join(text.split()))


def understood(reading: Understood, table: ResultTable) -> Reply:
    return _with_table(f"{as_text(reading.sentence(table))} [1]\n\nRead as: {as_text(reading.words)}", table)


def rows_alone(table: ResultTable) -> Reply:
    count = len(table.rows)
    if count == 1 and len(table.columns) == 1 and table.rows[0][0] is not None:
        sentence = f"{table.columns[0]}: {table.rows[0][0]}"
    else:
        sentence = f"The query gave {'more than ' * table.is_cut}{count or 'no'} {'row' if count == 1 else 'rows'}."
    return _with_table(f"{as_text(sentence)} [1]", table)


def unclear(reading: Unclear, dataset: Dataset) -> Reply:
    choices = [Choice(choice.label, choice.question, dataset.name) for choice in reading.choices]
    return Reply("needs_input" if choices else "not_found", as_text(reading.problem), [], [], choices=choices)


def which_source(question: str, datasets: Sequence[Dataset]) -> Reply:
    choices = [Choice(dataset.name, question, dataset.name) for dataset in datasets]
    return Reply(
        "needs_input", "More than one data source can answer this. Which do you mean?", [], [], choices=choices
    )


def unrelated(datasets: Sequence[Dataset]) -> Reply:
    if not datasets:
        return Reply("not_found", "There is no data source that you may ask. An admin can give you one.", [], [])
    lines = [
        f"- {as_text(f'{dataset.name}: {contents(dataset.schema, _CONTENTS_LENGTH)}')}"
        for dataset in datasets[:_NAMED_SOURCES]
    ]
    return Reply("not_found", "\n".join(["I could not find this in the business data. It holds:", "", *lines]), [], [])


def _with_table(answer: str, table: ResultTable) -> Reply:
    return Reply("answered", answer, [cite_query(1, table)], [], table=table)
