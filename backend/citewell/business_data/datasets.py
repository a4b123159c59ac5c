"""The sources that a person may ask. Each is kept in memory until its row's revision moves on."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from msgspec import convert
from sqlalchemy import ColumnElement, exists, or_, select, true

from citewell.accounts.audit import Audit
from citewell.business_data.dataset import Dataset
from citewell.business_data.link import Link
from citewell.business_data.notes import Notes, askers_schema
from citewell.business_data.policy import Grant
from citewell.business_data.queries import Asker, Queries
from citewell.business_data.schema import Schema
from citewell.core.errors import NotFoundError
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.data_source_tables import DataSource, DataSourceGroup

_PICKED_SOURCE_SECONDS = 10
_SAVED_SOURCE_SECONDS = 3


@dataclass(frozen=True)
class _Listed:
    id: UUID
    name: str
    revision: int


class Datasets:
    def __init__(self, database: Database, audit: Audit, link_to: Callable[[DataSource], Link]) -> None:
        self._database = database
        self._audit = audit
        self._link_to = link_to
        self._kept: dict[UUID, tuple[Dataset, Link]] = {}
        self._loading = asyncio.Lock()
        self._closing: set[asyncio.Task[None]] = set()

    async def names(self, caller: Asker) -> list[str]:
        return [source.name for source in await self._listed(_may_ask(caller))]

    async def available(self, caller: Asker) -> list[Dataset]:
        return await self._datasets(await self._listed(_may_ask(caller)))

    async def named(self, caller: Asker, name_or_id: str | UUID) -> Dataset:
        """Since this very source is wanted, its stored values are worth a longer wait."""
        wanted = folded(str(name_or_id))
        listed = await self._listed(_may_ask(caller))
        found = [each for each in listed if str(each.id) == wanted] or [
            each for each in listed if folded(each.name) == wanted
        ]
        for dataset in await self._datasets(found):
            await dataset.warm(_PICKED_SOURCE_SECONDS)
            return dataset
        raise NotFoundError(
            f"There is no data source named “{str(name_or_id)[:100]}” that you may ask. Check the name, or ask an "
            "admin whether its policy has been saved."
        )

    async def by_id(self, source_id: UUID) -> Dataset | None:
        """For admins. None if it has no policy."""
        return next(iter(await self._datasets(await self._listed(DataSource.id == source_id))), None)

    async def take_up(self, source_id: UUID) -> None:
        """After a change: lets go of what is out of date, and gives the stored values a head start."""
        if dataset := await self.by_id(source_id):
            await dataset.warm(_SAVED_SOURCE_SECONDS)

    async def warm(self) -> None:
        for dataset in await self._datasets(await self._listed(true())):
            dataset.renew()

    async def close(self) -> None:
        for source_id in list(self._kept):
            self._let_go(*self._kept.pop(source_id))
        await asyncio.gather(*self._closing)

    async def _listed(self, wanted: ColumnElement[bool]) -> list[_Listed]:
        held = set(self._kept)
        query = select(DataSource.id, DataSource.name, DataSource.revision, wanted).where(DataSource.grant.is_not(None))
        async with self._database.session() as session:
            rows = (await session.execute(query.order_by(DataSource.folded_name))).all()
        for source_id in (held & self._kept.keys()) - {row.id for row in rows}:
            self._let_go(*self._kept.pop(source_id))
        return [_Listed(source_id, name, revision) for source_id, name, revision, is_wanted in rows if is_wanted]

    async def _datasets(self, listed: list[_Listed]) -> list[Dataset]:
        found = [self._held(source) or await self._load(source) for source in listed]
        return [dataset for dataset in found if dataset]

    def _held(self, source: _Listed) -> Dataset | None:
        kept = self._kept.get(source.id)
        return kept[0] if kept and kept[0].revision >= source.revision else None

    async def _load(self, listed: _Listed) -> Dataset | None:
        async with self._loading:
            if dataset := self._held(listed):
                return dataset
            async with self._database.session() as session:
                source = await session.get(DataSource, listed.id)
            if source is None:
                return None
            grant = convert(source.grant, Grant)
            schema = await asyncio.to_thread(
                lambda: askers_schema(convert(source.inspected, Schema), grant, convert(source.notes, Notes))
            )
            old, link = self._kept.get(source.id, (None, None))
            stays = link is not None and link.leads_to(source)
            if old:
                self._let_go(old, None if stays else link)
            link = link if link and stays else self._link_to(source)
            queries = Queries(source.id, source.name, link, self._audit, seconds=grant.timeout_seconds)
            is_current = partial(self._is_current, source.id, source.revision)
            dataset = Dataset(source, schema, queries, max_rows=grant.max_rows, is_current=is_current)
            self._kept[source.id] = dataset, link
            return dataset

    async def _is_current(self, source_id: UUID, revision: int) -> bool:
        async with self._database.session() as session:
            return await session.scalar(select(DataSource.revision).where(DataSource.id == source_id)) == revision

    def _let_go(self, dataset: Dataset, link: Link | None) -> None:
        """In the background, since a source that is down may be slow to close."""

        async def close() -> None:
            await dataset.close()
            if link:
                await link.close()

        closing = asyncio.create_task(close())
        self._closing.add(closing)
        closing.add_done_callback(self._closing.discard)


def folded(name: str) -> str:
    return " ".join(name.split()).casefold()


def _may_ask(caller: Asker) -> ColumnElement[bool]:
    scope = caller.scope.narrowed_to(None)
    if scope.sees_private:
        return true()
    is_in_group = exists().where(
        DataSourceGroup.source_id == DataSource.id, among(DataSourceGroup.group_id, scope.group_ids)
    )
    reads_document = or_(DataSource.document_id.is_(None), DataSource.document_id.in_(scope.document_ids()))
    is_granted = among(DataSource.id, scope.grant.data_sources) if scope.grant else true()
    return scope.admits(DataSource.visibility, is_in_group) & reads_document & is_granted
