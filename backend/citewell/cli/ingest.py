"""`citewell ingest`."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from uuid import UUID

import click
from rich.console import Console
from rich.progress import Progress

from citewell.api.backend import Backend
from citewell.cli.terminal import printable
from citewell.core.errors import ConflictError, InvalidInputError, UnsupportedFormatError
from citewell.ingestion.formats import check_format
from citewell.knowledge.catalog import DocumentInfo
from citewell.knowledge.documents import check_size
from citewell.server.peers import as_peer
from citewell.server.worker import working


@as_peer
async def ingest(backend: Backend, *, paths: Sequence[Path], collection: str, public: bool) -> bool:
    """True when every file is ready."""
    files = named_files(paths)
    with suppress(ConflictError):
        await backend.collections.create(collection, "public" if public else "private")
        await backend.audit.record(
            "(operator)", "createCollection", target=collection, outcome="ok", detail={"public": public}
        )
        reach = "Guests can ask about it." if public else "It is private: an admin can open it to guests."
        click.echo(f"Created the collection {printable(collection)}. {reach}")
    await backend.embedding.warm_up()
    failures: list[str] = []
    ids: list[UUID] = []
    async with working(backend):
        with Progress(console=Console(stderr=True)) as progress:
            for name, path in progress.track(files.items(), description="Storing"):
                try:
                    ids.append(await _store(backend, collection, name, path))
                except InvalidInputError as error:
                    failures.append(f"{name}: {error}")
            reading = progress.add_task("Reading", total=len(ids))
            async for documents in backend.catalog.watch(ids):
                progress.update(reading, completed=sum(map(progress_of, documents)))
    return _report(documents, failures)


async def _store(backend: Backend, collection: str, name: str, path: Path) -> UUID:
    document = await backend.documents.add(collection, name, await _read(name, path))
    detail = {"collection": collection, "version": document.version}
    await backend.audit.record(
        "(operator)", "ingestDocument", target=document.name, target_id=document.id, outcome="ok", detail=detail
    )
    return document.id


def named_files(paths: Sequence[Path]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for path in paths:
        for name, file in _readable_files_in(path) if path.is_dir() else [(path.name, path)]:
            if not files.setdefault(name, file).samefile(file):
                raise InvalidInputError(
                    f"{files[name]} and {file} would both be named {name}. Give a folder that holds them both."
                )
    if not files:
        raise InvalidInputError("There is no file there of a type that Citewell reads.")
    return files


def _readable_files_in(folder: Path) -> Iterator[tuple[str, Path]]:
    for file in sorted(folder.rglob("*")):
        relative = file.relative_to(folder)
        # ~$ marks the lock file of a document that is open in Office.
        if not file.is_file() or any(part.startswith((".", "~$")) for part in relative.parts):
            continue
        try:
            check_format(file.name)
        except UnsupportedFormatError as error:
            click.echo(printable(f"Skipped: {error}"), err=True)
        else:
            yield relative.as_posix(), file


async def _read(name: str, path: Path) -> bytes:
    check_format(name)
    try:
        check_size(name, (await asyncio.to_thread(path.stat)).st_size)
        return await asyncio.to_thread(path.read_bytes)
    except OSError as error:
        raise InvalidInputError(f"It cannot be opened: {error.strerror}.") from error


def progress_of(document: DocumentInfo) -> float:
    return 1 if document.status in {"ready", "failed"} else document.progress


def _report(documents: list[DocumentInfo], failures: list[str]) -> bool:
    failures = failures + [f"{document.name}: {document.error}" for document in documents if document.error]
    for document in documents:
        if document.warning and not document.error:
            click.echo(printable(f"Warning: {document.name}: {document.warning}"), err=True)
    for failure in failures:
        click.echo(printable(f"Failed: {failure}"), err=True)
    click.echo(f"{sum(document.status == 'ready' for document in documents)} ready, {len(failures)} failed.")
    return not failures
