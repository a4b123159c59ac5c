"""The widgets that admins set up."""

import secrets
from collections.abc import Sequence
from typing import Annotated
from uuid import UUID

from msgspec import Meta, field
from msgspec.structs import asdict
from sqlalchemy import delete, func, select
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.groups import ensure_groups
from citewell.core.errors import InvalidInputError, NotFoundError
from citewell.core.secrets import SecretBox
from citewell.core.shapes import Page, Shape
from citewell.core.text import storable, typed
from citewell.db.account_tables import Group
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.data_source_tables import DataSource
from citewell.db.knowledge_tables import Collection
from citewell.db.paging import Window, fetch_page
from citewell.db.widget_tables import Widget
from citewell.widgets.origins import typed_origin

Names = Annotated[list[Annotated[str, Meta(max_length=300)]], Meta(max_length=1000)]


# A misspelt field must not make a widget that differs from what was meant.
class WidgetForm(Shape, frozen=True, forbid_unknown_fields=True):
    name: str
    origins: Names
    collections: Names = field(default_factory=list)
    data_sources: Names = field(default_factory=list)
    tools: Names = field(default_factory=list)
    groups: Names = field(default_factory=list)
    """Those that the host may say its users are in. They are made as needed."""
    allows_anonymous: bool = False
    """Visitors without a token may ask, and get only what is both granted and public."""


class WidgetInfo(Shape, frozen=True):
    id: UUID
    name: str
    origins: list[str]
    collections: list[str]
    data_sources: list[str]
    tools: list[str]
    groups: list[str]
    allows_anonymous: bool


class WidgetWithSecret(WidgetInfo, frozen=True):
    secret: str


class Widgets:
    def __init__(self, database: Database, box: SecretBox) -> None:
        self._database = database
        self._box = box

    async def page(self, window: Window, *, search: str | None = None) -> Page[WidgetInfo]:
        query = select(Widget).order_by(func.lower(Widget.name), Widget.id)
        if search:
            query = query.where(Widget.name.icontains(storable(search).strip(), autoescape=True))
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
            return Page([await _info(session, row[0]) for row in rows], total)

    async def create(self, form: WidgetForm) -> WidgetWithSecret:
        async with self._database.begin() as session:
            widget = Widget()
            await _fill(session, widget, form)
            return await self._with_new_secret(session, widget)

    async def change(self, widget_id: UUID, form: WidgetForm) -> WidgetInfo:
        async with self._database.begin() as session:
            widget = await _locked(session, widget_id)
            await _fill(session, widget, form)
            return await _info(session, widget)

    async def rotate_secret(self, widget_id: UUID) -> WidgetWithSecret:
        async with self._database.begin() as session:
            return await self._with_new_secret(session, await _locked(session, widget_id))

    async def delete(self, widget_id: UUID) -> None:
        async with self._database.begin() as session:
            if await session.scalar(delete(Widget).where(Widget.id == widget_id).returning(Widget.id)) is None:
                raise _missing()

    async def _with_new_secret(self, session: AsyncSession, widget: Widget) -> WidgetWithSecret:
        secret = secrets.token_urlsafe(36)
        widget.sealed_secret = self._box.seal(secret)
        session.add(widget)
        await session.flush()
        return WidgetWithSecret(**asdict(await _info(session, widget)), secret=secret)


async def _fill(session: AsyncSession, widget: Widget, form: WidgetForm) -> None:
    widget.name = typed(" ".join(form.name.split()), what="name", max_length=100)
    widget.origins = list(dict.fromkeys(typed_origin(each) for each in form.origins if each.strip()))
    if not widget.origins:
        raise InvalidInputError("List the origin of at least one site, as in https://www.example.com.")
    widget.collection_ids = await _ids(session, Collection, form.collections, what="collection")
    widget.data_source_ids = await _ids(session, DataSource, form.data_sources, what="data source")
    widget.tools = sorted({typed(name, what="tool's name", max_length=200) for name in form.tools})
    widget.group_ids = await ensure_groups(session, form.groups)
    widget.allows_anonymous = form.allows_anonymous


async def _ids(
    session: AsyncSession, table: type[Collection | DataSource], names: Sequence[str], *, what: str
) -> list[UUID]:
    wanted = [typed(name, what=f"{what}'s name", max_length=300) for name in names]
    found = dict((await session.execute(select(table.name, table.id).where(table.name.in_(wanted)))).all())
    if unknown := [name for name in wanted if name not in found]:
        raise InvalidInputError(f"There is no {what} named “{unknown[0]}”. Check the name, or add it first.")
    return list(found.values())


async def _info(session: AsyncSession, widget: Widget) -> WidgetInfo:
    async def names(table: type[Collection | DataSource | Group], ids: Sequence[UUID]) -> list[str]:
        return list(await session.scalars(select(table.name).where(among(table.id, ids)).order_by(table.name)))

    return WidgetInfo(
        widget.id,
        widget.name,
        widget.origins,
        await names(Collection, widget.collection_ids),
        await names(DataSource, widget.data_source_ids),
        widget.tools,
        await names(Group, widget.group_ids),
        widget.allows_anonymous,
    )


async def _locked(session: AsyncSession, widget_id: UUID) -> Widget:
    widget = await session.get(Widget, widget_id, with_for_update=True)
    if widget is None:
        raise _missing()
    return widget


def _missing() -> NotFoundError:
    return NotFoundError("There is no such widget. It may have been deleted.")
