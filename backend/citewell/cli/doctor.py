"""`citewell doctor`: what works, what does not, and what to do about it."""

import asyncio
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from uuid import uuid4

import click
import redis
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, text

from citewell.backup.catalog import patient_connection
from citewell.backup.sealed import read_sealed, unreadable
from citewell.cli.terminal import printable
from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.core.secrets import SecretBox
from citewell.db.connection import Database
from citewell.db.migrate import alembic_config
from citewell.db.model_tables import ModelChoice
from citewell.db.outages import explain
from citewell.embedded.ollama import Ollama
from citewell.embedded.ollama_api import ollama_api
from citewell.embedded.services import running_database, running_redis
from citewell.files.store import FileStore
from citewell.models.choices import Choice
from citewell.models.gpu import has_gpu_build
from citewell.models.manifest import cached_defaults
from citewell.tools.operator_file import load_operator_file, operator_file_path
from citewell.tools.shell import ENVIRONMENT

_OLDEST_PGVECTOR = "0.8.1"
_SOUND_PGVECTOR = "0.8.4"
_LOW_DISK_BYTES = 2_000_000_000
_FULL_DISK_BYTES = 200_000_000
_WEB_PAGE = Path(__file__).parents[1] / "server" / "web" / "index.html"


class Verdict(Enum):
    OK = "green"
    WARN = "yellow"
    FAIL = "red"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    subject: str
    detail: str


def doctor(config: Config) -> bool:
    """Print the findings. False if any keeps Citewell from working."""
    failures = 0
    for finding in _findings(config):
        verdict = click.style(f"{finding.verdict.name.lower():<4}", fg=finding.verdict.value, bold=True)
        click.echo(f"{verdict}  {finding.subject:<10}  {finding.detail}")
        failures += finding.verdict is Verdict.FAIL
    click.echo("\nMend what failed, then run this again." if failures else "\nCitewell is ready to run.")
    return not failures


def _findings(config: Config) -> Iterator[Finding]:
    checks: dict[str, Callable[[Config], Iterable[Finding]]] = {
        "Database": _database,
        "Redis": _redis,
        "File store": _file_store,
        "Models": _models,
        "Tools file": _tools_file,
        "Disk": _disk,
        "Web app": _web_app,
    }
    for subject, check in checks.items():
        try:
            yield from check(config)
        except Exception as error:  # One broken part must not hide the state of the others.
            yield Finding(Verdict.FAIL, subject, str(explain(error) or error))


def _database(config: Config) -> list[Finding]:
    async def examine(database: Database) -> list[Finding]:
        try:
            async with database.engine.connect() as connection:
                version = await connection.scalar(text("SHOW server_version"))
                origin = "embedded" if config.database_url is None else "from CITEWELL_DATABASE_URL"
                findings = [
                    Finding(Verdict.OK, "Database", f"PostgreSQL {version}, {origin}"),
                    await connection.run_sync(_pgvector, embedded=config.database_url is None),
                    migrations := await connection.run_sync(_migrations),
                ]
            if migrations.verdict is Verdict.OK:
                findings += await _saved_secrets(config, database)
                async with database.session() as session:
                    chat = await session.get(ModelChoice, "chat")
                if chat and Choice.of(chat).is_own_ollama:
                    findings.append(await _local_model(config, chat.model))
            return findings
        finally:
            await database.close()

    with running_database(config) as url:
        return asyncio.run(examine(Database(url)))


async def _saved_secrets(config: Config, database: Database) -> list[Finding]:
    async with patient_connection(database) as (_, connection):
        closed = unreadable(await read_sealed(connection), SecretBox(config))
    advice = "Put the original key back, or enter that again."
    return [Finding(Verdict.WARN, "Secret key", printable(f"It does not open {each}. {advice}")) for each in closed]


async def _local_model(config: Config, name: str) -> Finding:
    ollama = Ollama(config)
    try:
        async with ollama_api(await ollama.url()) as api:
            await api.load(name)
    except SetupError as error:
        advice = "Until `citewell model install` has been run again, answers are quoted."
        return Finding(Verdict.WARN, "Ollama", f"Cannot run {name}: {str(error).rstrip('.')}. {advice}")
    finally:
        await ollama.close()
    return Finding(Verdict.OK, "Ollama", f"Runs the chat model {name}")


def _pgvector(connection: Connection, *, embedded: bool) -> Finding:
    query = text("SELECT installed_version, default_version FROM pg_available_extensions WHERE name = 'vector'")
    installed, available = connection.execute(query).first() or (None, None)
    if available is None:
        return Finding(Verdict.FAIL, "pgvector", f"Missing. Install pgvector {_SOUND_PGVECTOR} or later on the server.")
    if installed is None and connection.scalar(text("SHOW is_superuser")) != "on":
        advice = "Not enabled. Run `CREATE EXTENSION vector;` in this database as a superuser."
        return Finding(Verdict.FAIL, "pgvector", advice)
    version = installed or available
    upgrade = f"Install {_SOUND_PGVECTOR} or later on the server and run `ALTER EXTENSION vector UPDATE;`."
    if _numbers(version) < _numbers(_OLDEST_PGVECTOR):
        return Finding(Verdict.FAIL, "pgvector", f"{version} is too old. {upgrade}")
    if _numbers(version) < _numbers(_SOUND_PGVECTOR):
        advice = "For a large collection, set CITEWELL_DATABASE_URL to a server that has it." if embedded else upgrade
        detail = f"{version} works, but {_SOUND_PGVECTOR} mends faults in large vector indexes. {advice}"
        return Finding(Verdict.WARN, "pgvector", detail)
    return Finding(Verdict.OK, "pgvector", version)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]


def _migrations(connection: Connection) -> Finding:
    scripts = ScriptDirectory.from_config(alembic_config())
    current = MigrationContext.configure(connection).get_current_revision()
    if current == scripts.get_current_head():
        return Finding(Verdict.OK, "Migrations", f"Up to date, at revision {current}")
    if current is None or current in {script.revision for script in scripts.walk_revisions()}:
        return Finding(Verdict.WARN, "Migrations", "Pending. The next start applies them, as does `citewell migrate`.")
    return Finding(Verdict.FAIL, "Migrations", f"A newer Citewell wrote revision {current}. Upgrade Citewell.")


def _redis(config: Config) -> Iterator[Finding]:
    with running_redis(config) as url, redis.Redis.from_url(url) as client:
        client.set(f"citewell:doctor:{uuid4()}", "", ex=1)
    yield Finding(Verdict.OK, "Redis", "Valkey, embedded" if config.redis_url is None else "From CITEWELL_REDIS_URL")


def _file_store(config: Config) -> Iterator[Finding]:
    async def write_and_read(store: FileStore, copy: Path) -> None:
        key = f"doctor-{uuid4()}"
        await store.put(key, b"Written by citewell doctor")
        try:
            await store.download(key, copy)
        finally:
            await store.delete(key)

    folder = config.home / "files"
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(write_and_read(FileStore(config.files_url, folder), Path(scratch, "copy")))
    yield Finding(Verdict.OK, "File store", str(folder) if config.files_url is None else "From CITEWELL_FILES_URL")


def _models(config: Config) -> Iterator[Finding]:
    for name, cached in cached_defaults(config.cache).items():
        if cached:
            yield Finding(Verdict.OK, "Model", name)
        else:
            yield Finding(Verdict.WARN, "Model", f"{name} is not downloaded. Run `citewell prepare` with a network.")
    if shutil.which("nvidia-smi") and not has_gpu_build():
        advice = "For the models to use it, install 'onnxruntime-gpu[cuda,cudnn]' in place of onnxruntime."
        yield Finding(Verdict.WARN, "GPU", f"This machine has an NVIDIA driver. {advice}")


def _tools_file(config: Config) -> Iterator[Finding]:
    tools, path = load_operator_file(config), operator_file_path(config)
    if path.exists():
        yield Finding(Verdict.OK, "Tools file", f"{path}: {len(tools.shell)} shell, {len(tools.mcp)} MCP")
    for section, programs, search_path in (("shell", tools.shell, ENVIRONMENT["PATH"]), ("mcp", tools.mcp, None)):
        for name, entry in programs.items():
            program, folder = entry.command[0], Path(entry.cwd or "")
            if not folder.is_dir():
                yield Finding(Verdict.WARN, "Tools file", f"[{section}.{name}]: {folder} is no folder. Correct cwd.")
            elif not shutil.which(
                folder / program if "/" in program else program, path=entry.env.get("PATH", search_path)
            ):
                yield Finding(
                    Verdict.WARN, "Tools file", f"[{section}.{name}]: cannot run {program}. Give its full path."
                )


def _disk(config: Config) -> Iterator[Finding]:
    for folder in (config.home, config.cache):
        free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
        detail = f"{free / 1e9:.1f} GB free for {folder}"
        if free >= _LOW_DISK_BYTES:
            yield Finding(Verdict.OK, "Disk", detail)
        else:
            verdict = Verdict.FAIL if free < _FULL_DISK_BYTES else Verdict.WARN
            yield Finding(verdict, "Disk", f"Only {detail}. Make room for at least {_LOW_DISK_BYTES / 1e9:.0f} GB.")


def _web_app(_config: Config) -> Iterator[Finding]:
    if _WEB_PAGE.is_file():
        yield Finding(Verdict.OK, "Web app", "Built")
    else:
        yield Finding(Verdict.WARN, "Web app", "Not built, so only the API is served. Run scripts/setup.")
