"""Answers about business data that no model wrote. Names and stored values stay text in their Markdown."""

from collections.abc import Sequence

from citewell.assistant.excerpts import escape
from citewell.assistant.sources import cite_query
from citewell.business_data.dataset import Dataset
from citewell.business_data.plain.readings import Unclear, Understood
from citewell.core.answers import Reply
from citewell.core.results import Choice, ResultTable
from citewell.core.sayings import say
from citewell.tools.business_data import contents

_NAMED_SOURCES = 5
_CONTENTS_LENGTH = 120


def as_text(text: str) -> str:
    return escape(" ".join(text.split()))


def understood(reading: Understood, table: ResultTable) -> Reply:
    read_as = say("read_as", reading=as_text(reading.words))
    return _with_table(f"{as_text(reading.sentence(table))} [1]\n\n{read_as}", table)


def rows_alone(table: ResultTable) -> Reply:
    count = len(table.rows)
    if count == 1 and len(table.columns) == 1 and table.rows[0][0] is not None:
        sentence = f"{table.columns[0]}: {table.rows[0][0]}"
    elif count == 0:
        sentence = say("no_rows")
    elif table.is_cut:
        sentence = say("more_than_one_row") if count == 1 else say("more_rows", count=count)
    else:
        sentence = say("one_row") if count == 1 else say("several_rows", count=count)
    return _with_table(f"{as_text(sentence)} [1]", table)


def unclear(reading: Unclear, dataset: Dataset) -> Reply:
    choices = [Choice(choice.label, choice.question, dataset.name) for choice in reading.choices]
    return Reply("needs_input" if choices else "not_found", as_text(reading.problem), [], [], choices=choices)


def which_source(question: str, datasets: Sequence[Dataset]) -> Reply:
    choices = [Choice(dataset.name, question, dataset.name) for dataset in datasets]
    return Reply("needs_input", say("which_source"), [], [], choices=choices)


def unrelated(datasets: Sequence[Dataset]) -> Reply:
    if not datasets:
        return Reply("not_found", say("no_data_source"), [], [])
    lines = [
        f"- {as_text(f'{dataset.name}: {contents(dataset.schema, _CONTENTS_LENGTH)}')}"
        for dataset in datasets[:_NAMED_SOURCES]
    ]
    return Reply("not_found", "\n".join([say("not_in_data"), "", *lines]), [], [])


def _with_table(answer: str, table: ResultTable) -> Reply:
    return Reply("answered", answer, [cite_query(1, table)], [], table=table)
