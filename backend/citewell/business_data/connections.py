"""What admins do with sources: add, test, refresh, change and delete them, and save their policies and notes."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import UUID

from msgspec import convert, to_builtins
from sqlalchemy import delete, func, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.groups import ensure_groups
from citewell.business_data.dataset import Dataset
from citewell.business_data.datasets import Datasets, folded
from citewell.business_data.engines import connect
from citewell.business_data.engines.addresses import read_address
from citewell.business_data.link import saved_url
from citewell.business_data.notes import Notes
from citewell.business_data.notes_check import NotesCheck
from citewell.business_data.overview import CAN_WRITE, DataSourceDetail, DataSourceInfo, detail, summary
from citewell.business_data.policy import Grant, Policy, allowed_part, grant_for
from citewell.business_data.queries import Asker
from citewell.business_data.schema import Dialect, Schema
from citewell.core.errors import ConflictError, InvalidInputError, NotFoundError
from citewell.core.results import ResultTable
from citewell.core.secrets import SecretBox
from citewell.core.shapes import Page, Shape
from citewell.core.text import typed
from citewell.db.account_tables import Group
from citewell.db.connection import Database
from citewell.db.data_source_tables import DataSource, DataSourceGroup
from citewell.db.paging import Window, fetch_page
from citewell.knowledge.audiences import check_audience

MAX_NAME_LENGTH = 100


class ConnectionTrial(Shape, frozen=True):
    dialect: Dialect
    table_count: int
    can_write: bool
    warnings: list[str]
    duration_ms: int


@dataclass(frozen=True)
class _Findings:
    url: str
    schema: Schema
    can_write: bool


class Connections:
    def __init__(self, database: Database, secrets: SecretBox, datasets: Datasets, databases_folder: Path) -> None:
        self._database = database
        self._secrets = secrets
        self._datasets = datasets
        self._databases_folder = databases_folder

    async def page(self, window: Window) -> Page[DataSourceInfo]:
        async with self._database.session() as session:
            rows, total = await fetch_page(session, select(DataSource).order_by(DataSource.folded_name), window)
        return Page([summary(source) for (source,) in rows], total)

    async def describe(self, source_id: UUID) -> DataSourceDetail:
        source = await self._find(source_id)
        groups = select(Group.name).join(DataSourceGroup).where(DataSourceGroup.source_id == source_id)
        async with self._database.session() as session:
            names = list(await session.scalars(groups.order_by(Group.folded_name)))
        return await asyncio.to_thread(detail, source, names)

    async def add(self, name: str, url: str) -> UUID:
        source = DataSource()
        give_name(source, name)
        self._record(source, await self._inspect(url))
        async with saving(self._database) as session:
            session.add(source)
        return source.id

    async def test_url(self, url: str) -> ConnectionTrial:
        started = time.monotonic()
        found = await self._inspect(url)
        return _trial(found.schema, started, can_write=found.can_write)

    async def test(self, source_id: UUID) -> ConnectionTrial:
        source = await self._find(source_id)
        if source.sealed_url:
            return await self.test_url(saved_url(source.sealed_url, source.address, self._secrets))
        return _trial(convert(source.inspected, Schema), time.monotonic(), can_write=False)

    async def refresh(self, source_id: UUID) -> None:
        """Reads the schema and the stored values again. What is new stays hidden."""
        saved = await self._find(source_id)
        sealed = saved.sealed_url
        found = await self._inspect(saved_url(sealed, saved.address, self._secrets)) if sealed else None
        async with self._changing(source_id) as (_, source):
            if found and source.sealed_url == sealed:
                self._record(source, found)

    async def change(self, source_id: UUID, *, name: str | None, url: str | None) -> None:
        """The address as it is shown, without its password, leaves the URL as it is."""
        saved = await self._find(source_id)
        if url is not None and saved.document_id:
            raise InvalidInputError("This data source follows a document, and has no URL. Upload a new version.")
        found = None if url is None or url.strip() == saved.address else await self._inspect(url)
        async with self._changing(source_id) as (_, source):
            if name is not None:
                give_name(source, name)
            if found:
                self._record(source, found)

    async def delete(self, source_id: UUID) -> None:
        async with self._database.begin() as session:
            if not await session.scalar(delete(DataSource).where(DataSource.id == source_id).returning(DataSource.id)):
                raise _missing()
        await self._datasets.take_up(source_id)

    async def set_policy(self, source_id: UUID, policy: Policy) -> None:
        check_audience(policy.visibility, policy.groups)
        async with self._changing(source_id) as (session, source):
            inspected, before = convert(source.inspected, Schema), convert(source.grant, Grant | None)
            source.grant = to_builtins(await asyncio.to_thread(grant_for, policy, inspected, before))
            source.visibility = policy.visibility
            groups = await ensure_groups(session, policy.groups)
            await session.execute(delete(DataSourceGroup).where(DataSourceGroup.source_id == source_id))
            session.add_all(DataSourceGroup(source_id=source_id, group_id=group) for group in groups)

    async def set_notes(self, source_id: UUID, notes: Notes, caller: Asker) -> None:
        saved = await self._find(source_id)
        inspected, before = convert(saved.inspected, Schema), convert(saved.notes, Notes)
        if saved.grant is None and (notes.measures or notes.joins or notes.examples):
            raise _no_policy()
        allowed = allowed_part(inspected, convert(saved.grant, Grant)) if saved.grant else inspected
        notes = await NotesCheck(inspected, allowed, partial(self.try_query, source_id, caller)).checked(notes, before)
        async with self._changing(source_id) as (_, source):
            source.notes = to_builtins(notes)

    async def try_query(self, source_id: UUID, caller: Asker, sql: str) -> ResultTable:
        """Under the policy, like anyone's."""
        return await (await self._dataset(source_id)).run(sql, caller=caller, origin="admin")

    async def _dataset(self, source_id: UUID) -> Dataset:
        if dataset := await self._datasets.by_id(source_id):
            return dataset
        await self._find(source_id)
        raise _no_policy()

    async def _find(self, source_id: UUID) -> DataSource:
        async with self._database.session() as session:
            if source := await session.get(DataSource, source_id):
                return source
        raise _missing()

    @asynccontextmanager
    async def _changing(self, source_id: UUID) -> AsyncIterator[tuple[AsyncSession, DataSource]]:
        async with saving(self._database) as session:
            source = await session.get(DataSource, source_id, with_for_update=True)
            if source is None:
                raise _missing()
            yield session, source
            source.revision += 1
        await self._datasets.take_up(source_id)

    async def _inspect(self, url: str) -> _Findings:
        url = typed(url, what="URL", max_length=2000)
        engine = connect(url, databases_folder=self._databases_folder)
        try:
            if await engine.is_citewells_own(self._database):
                raise InvalidInputError(
                    "That is Citewell's own database, which holds its users and private documents. Connect another."
                )
            return _Findings(url, await engine.inspect(), await engine.can_write())
        finally:
            await engine.close()

    def _record(self, source: DataSource, found: _Findings) -> None:
        source.sealed_url = self._secrets.seal(found.url)
        source.address = read_address(found.url)[1].render_as_string(hide_password=True)
        source.inspected, source.can_write = to_builtins(found.schema), found.can_write
        source.refreshed_at = func.now()


def give_name(source: DataSource, name: str) -> None:
    source.name = typed(" ".join(name.split()), what="name", max_length=MAX_NAME_LENGTH)
    source.folded_name = folded(source.name)


@asynccontextmanager
async def saving(database: Database) -> AsyncIterator[AsyncSession]:
    try:
        async with database.begin() as session:
            yield session
    except IntegrityError as error:
        raise ConflictError("There is already a data source of that name. Choose another name.") from error


def _trial(schema: Schema, started: float, *, can_write: bool) -> ConnectionTrial:
    duration_ms = round(1000 * (time.monotonic() - started))
    return ConnectionTrial(schema.dialect, len(schema.tables), can_write, [CAN_WRITE] * can_write, duration_ms)


def _missing() -> NotFoundError:
    return NotFoundError("That data source does not exist. It may have been deleted.")


def _no_policy() -> ConflictError:
    return ConflictError("Nothing can be queried until the data source has a policy. Save one first.")
