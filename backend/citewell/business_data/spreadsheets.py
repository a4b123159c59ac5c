"""Sources made from an uploaded CSV file or workbook. Each follows its document."""

from collections.abc import Awaitable, Callable
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from uuid import UUID

from msgspec import convert, to_builtins
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.business_data.connections import MAX_NAME_LENGTH, give_name, saving
from citewell.business_data.datasets import Datasets, folded
from citewell.business_data.engines import connect
from citewell.business_data.policy import Policy, grant_for
from citewell.business_data.schema import Schema
from citewell.core.errors import ConflictError, InvalidInputError
from citewell.core.notation import Notation
from citewell.db.account_tables import Group
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.data_source_tables import DataSource, DataSourceGroup
from citewell.db.knowledge_tables import Collection, Document
from citewell.files.store import FileStore
from citewell.knowledge.catalog import missing_document
from citewell.knowledge.documents import tables_key

Tabulate = Callable[[str, str, Notation, Path], Awaitable[list[str]]]
"""Takes a document's name and file key, writes its tables as SQLite to the path, and gives its warnings."""


class Spreadsheets:
    def __init__(self, database: Database, files: FileStore, datasets: Datasets, tabulate: Tabulate) -> None:
        self._database = database
        self._files = files
        self._datasets = datasets
        self._tabulate = tabulate

    async def connect(self, document_id: UUID, *, name: str | None, notation: Notation) -> UUID:
        """A document that is a source already is read again, and keeps its policy and notes."""
        async with saving(self._database) as session:
            # The lock keeps a new version from being published, and the file from going, until the source is there.
            document = await session.get(Document, document_id, with_for_update={"key_share": True})
            if document is None:
                raise missing_document()
            if document.live_file_key is None:
                raise ConflictError(document.error or f"{document.name} is still being read. Try again in a moment.")
            source = await _source_of(session, document) or DataSource(document_id=document.id, revision=0)
            if name is not None or not source.name:
                give_name(source, name or await free_name(session, PurePosixPath(document.name).stem))
            before = convert(source.notation or {}, Notation)
            source.notation = to_builtins(
                Notation(notation.date_order or before.date_order, notation.decimal_mark or before.decimal_mark)
            )
            schema = await self._read(source, document.name, document.live_file_key)
            session.add(source)
            if source.grant is None:
                policy = Policy([table.full_name for table in schema.tables])
                source.grant = to_builtins(grant_for(policy, schema, None))
                await _open_like(session, source, await session.get_one(Collection, document.collection_id))
        await self._datasets.take_up(source.id)
        return source.id

    async def follow(self, session: AsyncSession, document: Document) -> None:
        """In the transaction that publishes a new version, so that passages and rows change together."""
        if source := await _source_of(session, document):
            try:
                await self._read(source, document.name, document.file_key)
            except InvalidInputError as error:
                source.inspected, source.warnings = to_builtins(Schema("sqlite", [])), [str(error)]
                source.revision += 1

    async def _read(self, source: DataSource, name: str, file_key: str) -> Schema:
        with TemporaryDirectory(prefix="citewell-") as temporary:
            path = Path(temporary) / "tables.sqlite"
            warnings = await self._tabulate(name, file_key, convert(source.notation, Notation), path)
            schema = await inspect_tables(path)
            await self._files.put(tables_key(file_key), path)
        source.file_key, source.inspected, source.warnings = tables_key(file_key), to_builtins(schema), warnings
        source.revision += 1
        source.refreshed_at = func.now()
        return schema


async def inspect_tables(path: Path) -> Schema:
    engine = connect(f"sqlite:///{path.name}", databases_folder=path.parent)
    try:
        return await engine.inspect()
    finally:
        await engine.close()


async def _open_like(session: AsyncSession, source: DataSource, collection: Collection) -> None:
    source.visibility = collection.visibility
    await session.flush()
    groups = await session.scalars(select(Group.id).where(among(Group.id, collection.group_ids)))
    session.add_all(DataSourceGroup(source_id=source.id, group_id=group) for group in groups)


async def _source_of(session: AsyncSession, document: Document) -> DataSource | None:
    return await session.scalar(select(DataSource).where(DataSource.document_id == document.id).with_for_update())


async def free_name(session: AsyncSession, wanted: str) -> str:
    stem = wanted[: MAX_NAME_LENGTH - 10]
    taken = set(await session.scalars(select(DataSource.folded_name)))
    names = (f"{stem} ({number})" if number > 1 else stem for number in range(1, len(taken) + 2))
    return next(name for name in names if folded(name) not in taken)
