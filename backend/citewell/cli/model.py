"""`citewell model`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress, TaskID

from citewell.api.backend import Backend
from citewell.cli.terminal import printable
from citewell.core.errors import InvalidInputError, SetupError
from citewell.embedded.ollama import install_ollama
from citewell.embedded.ollama_api import Report, ollama_api
from citewell.embedded.ollama_import import ModelFiles, model_files
from citewell.embedded.ollama_install import install_model
from citewell.models.choices import Choice


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except (InvalidInputError, SetupError, OSError) as error:
        raise SetupError(f"{source} was not installed. {error}") from error


def download(source: str, *, cache: Path) -> ModelFiles | None:
    """Apart from `install`, because Ctrl-C cannot end a download that runs beside an event loop."""
    with _naming(source):
        files = model_files(source)
        install_ollama(cache)
    return files


async def install(backend: Backend, *, source: str, files: ModelFiles | None, context_tokens: int) -> None:
    with _naming(source), _progress() as report:
        async with ollama_api(await backend.ollama.url()) as api:
            model = await install_model(api, source, files, context_tokens=context_tokens, report=report)
    await _select(
        backend, Choice("ollama", model.name, context_tokens=model.context_tokens, calls_tools=model.calls_tools)
    )
    manner = "It can call tools." if model.calls_tools else "It calls no tools, so it answers from one search."
    click.echo(printable(model.trial))
    click.echo(f"{model.name} is now the chat model, with a context of {model.context_tokens:,} tokens. {manner}")


async def remove(backend: Backend) -> None:
    choice = await backend.models.choices.read("chat")
    if choice is None or not choice.is_own_ollama:
        raise InvalidInputError("The chat model is not a local one. Others are changed on the admin's Models page.")
    await _select(backend, None)
    click.echo(f"Removed {printable(choice.model)}. Answers are quoted from the documents again.")


async def _select(backend: Backend, choice: Choice | None) -> None:
    previous = await backend.models.choices.read("chat")
    async with backend.database.begin() as session:
        await backend.models.choices.save(session, "chat", choice)
    if previous and previous.is_own_ollama:
        try:
            async with ollama_api(await backend.ollama.url()) as api:
                await api.delete(previous.model)
        except SetupError as error:
            click.echo(printable(f"Warning: the files of {previous.model} were not deleted. {error}"), err=True)


@contextmanager
def _progress() -> Iterator[Report]:
    with Progress(console=Console(stderr=True), transient=True) as progress:
        tasks: dict[str, TaskID] = {}

        def report(step: str, done: int, total: int | None) -> None:
            if step not in tasks:
                for earlier in tasks.values():
                    progress.update(earlier, visible=False)
                tasks[step] = progress.add_task(step, total=None)
                if not progress.console.is_terminal:
                    click.echo(step, err=True)
            progress.update(tasks[step], completed=done, total=total, visible=True)

        yield report
