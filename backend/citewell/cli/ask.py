"""`citewell ask`."""

import click
import msgspec
from rich.console import Console
from rich.markdown import Markdown

from citewell.api.backend import Backend
from citewell.cli.terminal import printable
from citewell.core.answers import Answer, Citation
from citewell.runs.callers import OPERATOR


async def ask(backend: Backend, *, question: str, collections: list[str], as_json: bool) -> bool:
    """False when the run failed; an honest "not found" is no failure."""
    run = await backend.assistant.ask(OPERATOR, question, collections=collections)
    answer = (await run.result()).as_answer()
    if as_json:
        click.echo(msgspec.json.encode(answer))
    else:
        _show(answer)
    return answer.outcome != "failed"


def _show(answer: Answer) -> None:
    console = Console()
    if console.is_terminal:
        console.print(Markdown(printable(answer.answer), hyperlinks=False))
    else:
        click.echo(printable(answer.answer))
    if answer.citations:
        click.echo("\nSources:")
        for citation in answer.citations:
            click.echo(f"[{citation.number}] {_place(citation)}")
    if answer.nearest:
        click.echo("\nThe nearest passages, which are not an answer:")
        for citation in answer.nearest:
            click.echo(f"- {_place(citation)}")


def _place(citation: Citation) -> str:
    location = citation.location
    parts = [" › ".join(filter(None, [citation.document, location.part, *citation.heading]))]
    if citation.page:
        parts.append(f"{'slide' if location.slide else 'page'} {citation.page}")
    if location.sheet and location.sheet not in citation.heading:
        parts.append(f"sheet {location.sheet}")
    if location.first_row:
        is_one = location.first_row == location.last_row
        parts.append(f"row {location.first_row}" if is_one else f"rows {location.first_row}-{location.last_row}")
    return printable(", ".join(parts))
