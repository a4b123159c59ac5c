"""Documents that are only measured get a database of their own, so that no asker finds them and no statistic moves."""

import asyncio
import hashlib
import shutil
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from importlib.metadata import version
from pathlib import Path
from uuid import UUID

import click
from filelock import AsyncFileLock
from rich.console import Console
from rich.progress import Progress
from sqlalchemy import delete, insert, select

from citewell.api.backend import Backend
from citewell.cli.ingest import progress_of
from citewell.cli.terminal import printable
from citewell.core.errors import ConflictError, InvalidInputError
from citewell.db.account_tables import Setting
from citewell.db.base import Table
from citewell.db.knowledge_tables import Document
from citewell.db.model_tables import ModelChoice
from citewell.embedded.services import running_services
from citewell.knowledge.access import EVERYTHING
from citewell.models.choices import DEFAULT_EMBEDDING, ModelForm
from citewell.models.local import LocalModels
from citewell.server.wiring import open_backend
from citewell.server.worker import working

_COLLECTION = "Evaluation"


@asynccontextmanager
async def side_index(
    main: Backend, origins: Sequence[Path], files: Iterable[tuple[str, bytes]], *, fresh: bool
) -> AsyncIterator[Backend]:
    """It has the installation's settings and models, and is kept for the next run on the same `origins`."""
    embedding = await main.models.choices.read("embedding") or DEFAULT_EMBEDDING
    identity = sorted(str(each.resolve()) for each in origins), embedding.model, embedding.base_url, version("citewell")
    folder = main.config.home / "evaluation" / hashlib.sha256(ascii(identity).encode()).hexdigest()[:12]
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(AsyncFileLock(folder.with_suffix(".lock")))
        if fresh and folder.exists():
            await asyncio.to_thread(shutil.rmtree, folder)
        embedded = main.config.model_copy(update={"home": folder, "database_url": None, "redis_url": None})
        urls = stack.enter_context(running_services(embedded))
        # The home stays, for the secret key and the local chat model.
        config = main.config.model_copy(update={"files_url": (folder / "files").as_uri()})
        local = stack.enter_context(closing(LocalModels(config.cache)))
        side = await stack.enter_async_context(open_backend(config, urls, local))
        await _copy(main, side, Setting, ModelChoice)
        if embedding != DEFAULT_EMBEDDING:
            key = main.models.choices.key_of(embedding)
            await side.embedding.choose(ModelForm(embedding.provider, embedding.model, embedding.base_url, key))
        await _hold_only(side, files)
        yield side


async def _copy(main: Backend, side: Backend, *tables: type[Table]) -> None:
    async with main.database.session() as source, side.database.begin() as target:
        for table in tables:
            await target.execute(delete(table))
            if rows := (await source.execute(select(table.__table__))).mappings().all():
                await target.execute(insert(table), [dict(row) for row in rows])


async def _hold_only(side: Backend, files: Iterable[tuple[str, bytes]]) -> None:
    with suppress(ConflictError):
        await side.collections.create(_COLLECTION, "private")
    await side.embedding.warm_up()
    async with side.database.session() as session:
        rows = await session.execute(select(Document.name, Document.id, Document.sha256, Document.status))
        held = {row.name: row for row in rows}
    ids: set[UUID] = set()
    async with working(side):
        with Progress(console=Console(stderr=True), transient=True) as progress:
            for name, data in progress.track(files, description="Storing"):
                if (row := held.get(name)) and (row.sha256, row.status) == (hashlib.sha256(data).hexdigest(), "ready"):
                    ids.add(row.id)
                    continue
                try:
                    ids.add((await side.documents.add(_COLLECTION, name, data)).id)
                except InvalidInputError as error:
                    click.echo(printable(f"Left out: {name}: {error}"), err=True)
            reading = progress.add_task("Reading", total=len(ids))
            async for documents in side.catalog.watch([*ids]):
                progress.update(reading, completed=sum(map(progress_of, documents)))
    failed = [document for document in documents if document.status == "failed"]
    for document in failed:
        click.echo(printable(f"Left out: {document.name}: {document.error}"), err=True)
    # A file that has turned unreadable would go on answering from its last version.
    gone = {row.id for row in held.values()} - ids | {document.id for document in failed}
    await side.documents.delete_all([*gone], EVERYTHING)
    if len(failed) == len(documents):
        raise InvalidInputError("None of the documents could be read, so there is nothing to measure.")
