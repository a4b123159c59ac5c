"""`citewell ask`."""

import os
import shlex
from dataclasses import replace

import click
import msgspec
from rich import box
from rich.console import Console
from rich.markdown import Markdown
from rich.table import Column, Table
from rich.text import Text

from citewell.api.backend import Backend
from citewell.assistant.data.desk import Where
from citewell.cli.terminal import printable
from citewell.core.answers import Answer
from citewell.core.languages import Language, best_language
from citewell.core.places import place_of
from citewell.core.results import ResultTable
from citewell.core.sayings import say, speaking
from citewell.runs.callers import OPERATOR

_UNLIMITED_WIDTH = 100_000


async def ask(backend: Backend, *, question: str, where: Where, as_json: bool) -> bool:
    """False when the run failed; an honest "not found" is no failure."""
    language = _language_of_locale()
    run = await backend.assistant.ask(replace(OPERATOR, language=language), question, where)
    answer = (await run.result()).as_answer()
    if as_json:
        click.echo(msgspec.json.encode(answer))
    else:
        with speaking(language):
            _show(answer)
    return answer.outcome != "failed"


def _language_of_locale() -> Language:
    """Read from the environment, since the locale that it names need not be installed."""
    name = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG", "")
    return best_language(name.partition(".")[0])


def _show(answer: Answer) -> None:
    console = Console()
    if console.is_terminal:
        console.print(Markdown(printable(answer.answer), hyperlinks=False))
    else:
        click.echo(printable(answer.answer))
    if answer.table:
        _show_table(answer.table, console if console.is_terminal else Console(width=_UNLIMITED_WIDTH))
    if answer.choices:
        click.echo(f"\n{say('heading_choices')}")
        for choice in answer.choices:
            source = ["--data-source", choice.data_source] if choice.data_source else []
            click.echo(printable(f"- {choice.label}: citewell ask {shlex.join([*source, '--', choice.question])}"))
    if answer.citations:
        click.echo(f"\n{say('heading_sources')}")
        for citation in answer.citations:
            click.echo(f"[{citation.number}] {printable(place_of(citation))}")
    if answer.nearest:
        click.echo(f"\n{say('heading_nearest')}")
        for citation in answer.nearest:
            click.echo(f"- {printable(place_of(citation))}")


def _show_table(result: ResultTable, console: Console) -> None:
    columns = (
        Column(Text(printable(name)), justify="right" if kind == "number" else "left", overflow="fold")
        for name, kind in zip(result.columns, result.kinds, strict=True)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for row in result.rows:
        table.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    console.print(table)
    if result.is_cut:
        click.echo(say("rows_cut", count=len(result.rows)) + "\n")
    click.echo(printable(result.sql))
