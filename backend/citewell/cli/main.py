"""The `citewell` command. Each subcommand imports what it needs, so that `--help` is quick."""

import logging
import sys
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from citewell.cli.terminal import printable
from citewell.core.config import Config
from citewell.monitoring.logs import log_as_json, log_as_text, logs_are_json

if TYPE_CHECKING:
    from citewell.api.backend import Backend

Result = TypeVar("Result")

_home_option = click.option(
    "--home",
    "config",
    type=click.Path(file_okay=False, path_type=Path),
    callback=lambda _context, _option, home: Config(home=home) if home else Config(),
    help="The folder that holds this installation's data.  [env: CITEWELL_HOME]",
)
# Eager, so that a fault in any other option or variable is told in the chosen format.
_log_format_option = click.option(
    "--log-format",
    type=click.Choice(["text", "json"], case_sensitive=False),
    envvar="CITEWELL_LOG_FORMAT",
    default="text",
    show_default=True,
    show_envvar=True,
    is_eager=True,
    expose_value=False,
    callback=lambda _context, _option, name: log_as_json() if name == "json" else None,
    help="With json, every line of output is an object, and requests, answers and jobs get a line each.",
)

logger = logging.getLogger(__name__)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return self._invoke_explaining(ctx)
        except click.ClickException as error:
            if not logs_are_json():
                raise
            logger.error("%s", error.format_message())
            sys.exit(error.exit_code)

    def _invoke_explaining(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            from citewell.db.outages import explain

            if known := explain(error):
                raise click.ClickException(printable(str(known))) from error
            raise


@click.group(cls=_Commands)
@click.version_option(package_name="citewell")
def main() -> None:
    """A knowledge-base assistant that shows its evidence, or says that it has none."""
    log_as_text()


@main.command()
@_home_option
@_log_format_option
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to the network.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
@click.option("--demo", is_flag=True, help="Load a small sample handbook to ask about.")
@click.option("--no-worker", is_flag=True, help="Leave background work to `citewell worker`.")
def serve(config: Config, host: str, port: int, demo: bool, no_worker: bool) -> None:
    """Migrate, then serve the API, the web app and a worker."""
    from citewell.cli.serve import serve
    from citewell.server.http import reserve_port

    with suppress(KeyboardInterrupt), reserve_port(host, port) as listener:
        _run(config, partial(serve, listener=listener, demo=demo, worker=not no_worker))


@main.command()
@_home_option
@_log_format_option
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens --port to the network.")
@click.option("--port", type=click.IntRange(0, 65535), help="Serve the health probes and /metrics here.")
def worker(config: Config, host: str, port: int | None) -> None:
    """Do background work only."""
    from citewell.cli.serve import work
    from citewell.server.http import reserve_port

    with suppress(KeyboardInterrupt), nullcontext() if port is None else reserve_port(host, port) as listener:
        _run(config, partial(work, listener=listener))


@main.command()
@_home_option
@_log_format_option
def migrate(config: Config) -> None:
    """Bring the database up to this release. Serving, working and asking do so too."""

    async def report(_: "Backend") -> None:
        click.echo("The database is up to date.")

    _run(config, report)


@main.command()
@_home_option
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--collection", default="General", show_default=True, help="Created if it does not exist.")
@click.option("--public", is_flag=True, help="Open a newly created collection to guests.")
def ingest(config: Config, paths: tuple[Path, ...], collection: str, public: bool) -> None:
    """Add files and folders, and wait until they can be asked about."""
    from citewell.cli.ingest import ingest

    sys.exit(not _run(config, partial(ingest, paths=paths, collection=collection, public=public)))


@main.command("export")
@_home_option
@click.argument("collection")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def export_collection(config: Config, collection: str, file: Path, force: bool) -> None:
    """Write one collection to a ZIP file, vectors included."""
    from citewell.cli.transfer import export_collection

    _run(config, partial(export_collection, collection=collection, path=file, force=force))


@main.command("import")
@_home_option
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--name", help="Call the collection this, and not what it was called.")
@click.option("--private", is_flag=True, help="For admins only, no matter who could read it before.")
def import_collection(config: Config, file: Path, name: str | None, private: bool) -> None:
    """Make a collection from an exported one."""
    from citewell.cli.transfer import import_collection

    _run(config, partial(import_collection, path=file, name=name, private=private))


@main.command()
@_home_option
@click.argument("question", nargs=-1, required=True)
@click.option("--collection", "collections", multiple=True, help="Look only here. Can be repeated.")
@click.option("--data-source", help="Ask only this data source.")
@click.option("--json", "as_json", is_flag=True, help="Print the answer as the API gives it.")
def ask(
    config: Config, question: tuple[str, ...], collections: tuple[str, ...], data_source: str | None, as_json: bool
) -> None:
    """Answer one question, from private collections and every data source too."""
    from citewell.assistant.data.desk import Where
    from citewell.cli.ask import ask

    where = Where([*collections], data_source)
    sys.exit(not _run(config, partial(ask, question=" ".join(question), where=where, as_json=as_json)))


@main.command("eval")
@_home_option
@click.argument("source")
@click.option(
    "--documents",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="Ask about these files and folders alone, in an index of their own. Can be repeated.",
)
@click.option("--collection", "collections", multiple=True, help="Look only here. Can be repeated.")
@click.option("--user", help="Ask with this user's access, and not with access to everything.")
@click.option("--guest", is_flag=True, help="Ask with a guest's access.")
@click.option(
    "--try",
    "tries",
    multiple=True,
    metavar="NAME=VALUE",
    help="Preview a setting, or a model for rerank, embedding or chat. Nothing is applied. Can be repeated.",
)
@click.option("--curve", is_flag=True, help="Show answered against wrong for each answerThreshold.")
@click.option("--min", "least", multiple=True, metavar="FIGURE=VALUE", help="Exit 1 below this, as in right=0.7.")
@click.option("--max", "most", multiple=True, metavar="FIGURE=VALUE", help="Exit 1 above this, as in wrong=0.1.")
@click.option("--split", help="Of a BEIR folder, such as train.  [default: test]")
@click.option("--limit", type=click.IntRange(1), help="Ask only this many, evenly spread.")
@click.option("--fresh", is_flag=True, help="Index a BEIR folder or --documents anew.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures and each result as JSON.")
def evaluate(config: Config, **options: Any) -> None:
    """Measure answers or retrieval, and leave no trace in history.

    SOURCE is a file of questions (JSON Lines or CSV), the name of a saved question set, or a folder in BEIR's layout.

    Figures for questions: passed, right, wrong, refuses. For BEIR: ndcg@10, recall@10, recall@100, mrr@10.
    For both: p50 and p95 in milliseconds, and with --try the counts worse and changed.
    """
    from citewell.cli.eval.command import evaluate
    from citewell.cli.eval.task import task_from

    sys.exit(not _run(config, partial(evaluate, task=task_from(**options))))


@main.command()
@_home_option
@click.option("--models-only", is_flag=True, help="Leave out the embedded PostgreSQL and Valkey.")
@click.option("--multilingual", is_flag=True, help="Add the models of the multilingual preset.")
def prepare(config: Config, models_only: bool, multilingual: bool) -> None:
    """Fill CITEWELL_CACHE with programs and models, for use without a network. It needs no database."""
    from citewell.cli.prepare import prepare

    prepare(config.cache, models_only=models_only, multilingual=multilingual)
    click.echo(f"The cache in {config.cache} is ready.")


@main.command()
@_home_option
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--include-secret-key", is_flag=True, help="Add the key of the saved secrets, and the tools file.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def backup(config: Config, file: Path, include_secret_key: bool, force: bool) -> None:
    """Write the database and the files, as of one moment, to one archive. The server may go on running."""
    from citewell.cli.backup import backup

    backup(config, file, with_key=include_secret_key, replace=force)


@main.command()
@_home_option
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--verify-only", is_flag=True, help="Check the archive and say what it holds. Nothing is changed.")
@click.option("--force", is_flag=True, help="Replace the data that is there.")
def restore(config: Config, file: Path, verify_only: bool, force: bool) -> None:
    """Check a backup, then put it in place. Citewell must be stopped."""
    from citewell.cli.backup import restore, verify

    if verify_only:
        verify(file)
    else:
        restore(config, file, replace=force)


@main.command()
@_home_option
def doctor(config: Config) -> None:
    """Check the installation, and say how to mend what is wrong."""
    from citewell.cli.doctor import doctor

    sys.exit(not doctor(config))


@main.command()
@_home_option
@click.argument("username", default="admin")
def reset_password(config: Config, username: str) -> None:
    """Give a user a new password, end their sessions, and let them in if they were locked out."""
    from citewell.cli.reset_password import reset_password

    password = _run(config, partial(reset_password, username=username))
    click.echo(f"The new password of {printable(username)} is {password}")


@main.group()
def model() -> None:
    """Have answers written by a model that runs on this machine."""


@model.command("install")
@_home_option
@click.argument("name")
@click.option(
    "--context",
    "context_tokens",
    default=16384,
    show_default=True,
    type=click.IntRange(2048, 1_000_000),
    help="How many tokens it reads at once, up to its own limit. More takes more memory.",
)
def install_model(config: Config, name: str, context_tokens: int) -> None:
    """Install Ollama and a model, and make that the chat model.

    NAME is a model in Ollama's library, a Hugging Face repository, a folder or a GGUF file.
    With 8 GB of memory or more, start with qwen3:4b-instruct.
    """
    from citewell.cli.model import download, install

    source = name.strip()
    files = download(source, cache=config.cache)
    _run(config, partial(install, source=source, files=files, context_tokens=context_tokens))


@model.command("remove")
@_home_option
def remove_model(config: Config) -> None:
    """Delete the local model, and go back to quoted answers."""
    from citewell.cli.model import remove

    _run(config, remove)


def _run(config: Config, work: "Callable[[Backend], Awaitable[Result]]") -> Result:
    from citewell.cli.running import run

    return run(config, work)
