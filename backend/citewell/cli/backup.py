"""`citewell backup` and `citewell restore`. Neither opens the backend, which would migrate the database."""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TypeVar

import click

from citewell.backup.manifest import Manifest, verified
from citewell.backup.restoring import Restore
from citewell.backup.saving import back_up
from citewell.backup.target import check_home_is_unused
from citewell.cli.terminal import printable
from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.core.secrets import KEY_FILE
from citewell.db.connection import Database
from citewell.db.index_tables import ALL_CHUNKS
from citewell.embedded.services import running_database, running_services
from citewell.knowledge import index
from citewell.tools.operator_file import operator_file_path

Result = TypeVar("Result")


def backup(config: Config, path: Path, *, with_key: bool, replace: bool) -> None:
    if config.database_url is None and not (config.home / "services" / "postgres").is_dir():
        raise SetupError(f"{config.home} holds no Citewell to back up. Check --home and CITEWELL_DATABASE_URL.")
    with running_database(config) as url:
        manifest = _on(url, lambda database: back_up(config, database, path, with_key=with_key, replace=replace))
    _say(f"Wrote {path}, {path.stat().st_size / 1e6:,.1f} MB. {_contents(manifest)}")
    if with_key:
        _say("It holds the secret key, so whoever has it can read the saved secrets too.")
    else:
        _say_what_needs_the_key(manifest, "CITEWELL_SECRET_KEY" if config.secret_key else config.home / KEY_FILE)
        if (tools := operator_file_path(config)).exists():
            _say(f"{tools} is left out too, since it may hold passwords.")
    _warn(manifest.lacks)


def verify(path: Path) -> None:
    with verified(path) as (_, manifest):
        _say_whole(path, manifest)
    if manifest.secret_key:
        _say("It holds the secret key.")
    else:
        _say_what_needs_the_key(manifest, "the original key")
    _warn(manifest.lacks)


def restore(config: Config, path: Path, *, replace: bool) -> None:
    check_home_is_unused(config)
    with verified(path) as (archive, manifest):
        _say_whole(path, manifest)
        with running_services(config) as urls:
            work = Restore(config, archive, manifest)
            restored = _on(urls.database_url, lambda database: work.run(database, urls.redis_url, replace=replace))
            _say("Restored. Everyone has to sign in again.")
            for note in restored.notes:
                _say(note)
            if restored.to_enter_again:
                _say(
                    f"The secret key here does not open these. Put the original in {config.home / KEY_FILE} or "
                    "CITEWELL_SECRET_KEY before you start Citewell, or enter them again in the console:",
                    restored.to_enter_again,
                )
            _warn(manifest.lacks)
            _on(urls.database_url, _index_vectors)


async def _index_vectors(database: Database) -> None:
    async with database.session() as session:
        generation = await index.active_generation(session)
        chunks = (await index.term_counts(session, [ALL_CHUNKS]))[ALL_CHUNKS]
    if generation and chunks > index.EXACT_SCAN_LIMIT:
        _say("Building the vector index. If you stop this, search is slower until the next upload has built it.")
        await index.ensure_hnsw(database, generation)
        _say("The vector index is built.")


def _on(url: str, work: Callable[[Database], Awaitable[Result]]) -> Result:
    async def run() -> Result:
        task, database = asyncio.current_task(), Database(url)
        assert task
        for number in before:
            asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
        try:
            return await work(database)
        finally:
            await database.close()

    # Under nohup, a hang-up stays ignored.
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    before = {number: handler for number, handler in handlers.items() if handler != signal.SIG_IGN}
    try:
        return asyncio.run(run())
    except asyncio.CancelledError:
        raise click.Abort from None
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _say_whole(path: Path, manifest: Manifest) -> None:
    made = f"{manifest.created_at:%Y-%m-%d %H:%M} UTC by Citewell {manifest.release}, at revision {manifest.revision}"
    _say(f"{path} is whole. It was made on {made}. {_contents(manifest)}")


def _contents(manifest: Manifest) -> str:
    tables = {"Documents": "documents", "passages": "chunks", "users": "users", "conversations": "conversations"}
    counts = {name: manifest.tables[table].rows for name, table in tables.items() if table in manifest.tables}
    counts |= {"stored files": len(manifest.files), "SQLite files": len(manifest.databases)}
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items()) + "."


def _say_what_needs_the_key(manifest: Manifest, key: str | Path) -> None:
    left_out = "The secret key is not in it (--include-secret-key puts it in)."
    if count := len(manifest.secrets):
        lost = "1 saved secret is" if count == 1 else f"{count:,} saved secrets are"
        _say(f"{left_out} Unless you keep {key}, {lost} lost in a restore:", manifest.secrets)
    else:
        _say(f"{left_out} No saved secret needs it.")


def _say(text: str, items: Sequence[str] = ()) -> None:
    click.echo(printable("\n  - ".join([text, *items])))


def _warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        click.echo(printable(f"Warning: {warning}"), err=True)
