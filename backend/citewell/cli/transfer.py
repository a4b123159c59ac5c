"""`citewell export` and `citewell import`."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress
from sqlalchemy import select

from citewell.api.backend import Backend
from citewell.cli.ingest import progress_of
from citewell.cli.terminal import printable
from citewell.core.errors import ConflictError, InvalidInputError
from citewell.db.knowledge_tables import Document
from citewell.files.archive import whole_file
from citewell.server.worker import working
from citewell.transfer.report import ImportReport


async def export_collection(backend: Backend, *, collection: str, path: Path, force: bool) -> None:
    collection_id = await backend.exporter.id_of(collection)
    with whole_file(path, replace=force) as file:
        exported = await backend.exporter.export(collection_id, lambda piece: asyncio.to_thread(file.write, piece))
    await backend.audit.record(
        "(operator)", "exportCollection", target=collection, target_id=collection_id, outcome="ok", detail={}
    )
    for name in exported.without_file:
        click.echo(printable(f"Warning: the stored file of {name} is missing, so it went without it."), err=True)
    held = f"{_counted(exported.documents, 'document')} and {_counted(exported.passages, 'passage')}"
    click.echo(printable(f"Exported {held} to {path}. It is not encrypted: whoever has it can read them all."))


async def import_collection(backend: Backend, *, path: Path, name: str | None, private: bool) -> None:
    try:
        file = path.open("rb")
    except IsADirectoryError:
        raise InvalidInputError(f"{path} is a folder. If it is an unzipped archive, zip it and give that.") from None
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be opened: {error.strerror}.") from error
    with file:
        if not file.seekable():
            raise InvalidInputError(f"{path} is a pipe. Save the archive as a file, and give that.")
        try:
            report = await backend.importer.take_in(file, path.name, name=name, private=private)
        except ConflictError as error:
            raise ConflictError(str(error).replace("Choose another name.", "Choose another with --name.")) from error
    await backend.audit.record(
        "(operator)",
        "importCollection",
        target=report.name,
        target_id=report.id,
        outcome="ok",
        detail=report.for_audit(),
    )
    click.echo(printable("\n".join(_told(report))))
    if report.passages_to_embed or report.unread:
        await _finish(backend, report)


async def _finish(backend: Backend, report: ImportReport) -> None:
    click.echo("Waiting for that. If you stop this command, the server's worker goes on with it.")
    unready = select(Document.id).where(
        Document.collection_id == report.id, Document.status.not_in(["ready", "failed"])
    )
    async with backend.database.session() as session:
        ids = list(await session.scalars(unready))
    said: set[str] = set()
    async with working(backend):
        with Progress(console=Console(stderr=True)) as progress:
            task = progress.add_task("Indexing", total=len(ids))
            async for documents in backend.catalog.watch(ids):
                progress.update(task, completed=sum(map(progress_of, documents)))
                for error in {document.error for document in documents if document.error} - said:
                    said.add(error)
                    click.echo(printable(error), err=True)
    click.echo("Done.")


def _told(report: ImportReport) -> Iterator[str]:
    held = f"{_counted(report.documents, 'document')} and {_counted(report.passages, 'passage')}"
    yield f"Imported {held} as the collection {report.name}."
    readers = " and members of " + ", ".join(report.groups) if report.groups else ""
    yield {
        "public": "It is public: guests can ask about it.",
        "signed-in": "Every signed-in user can ask about it.",
        "private": f"It is private: only admins{readers} can ask about it.",
    }[report.visibility]
    if report.known_groups:
        yield f"Groups matched by name, whose members here get the access: {', '.join(report.known_groups)}."
    if report.new_groups:
        yield f"Groups made, with no members yet: {', '.join(report.new_groups)}."
    for count, what in (
        (report.narrowed, "Documents that stay narrowed to their groups"),
        (report.data_sources, "Spreadsheets that are data sources, with their policies"),
        (report.synced, "Documents from a folder or bucket, which is not followed here"),
        (report.without_file, "Documents whose files were missing at the export"),
        (report.failed, "Uploads that had failed, and stay so"),
        (report.unread, "Uploads that had not been read yet, and are read now"),
    ):
        if count:
            yield f"{what}: {count:,}."
    for source in report.renamed_sources:
        yield f"The data source {source.before} is named {source.name} here, because its name was taken."
    if report.passages_to_embed:
        yield (
            f"The archive's vectors ({report.archive_model or 'none'}) do not fit {report.model} as it runs "
            f"here. Embedding {_counted(report.passages_to_embed, 'passage')} again; keywords find them meanwhile."
        )
    elif report.passages:
        yield f"Its vectors were kept, since {report.model} is the embedding model here too."


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
