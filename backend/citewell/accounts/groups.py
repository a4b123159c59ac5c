"""Groups of users. A name means the same group in any letter case."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import InvalidInputError
from citewell.core.shapes import Page, Shape
from citewell.core.text import typed
from citewell.db.account_tables import Group, Membership
from citewell.db.connection import Database
from citewell.db.paging import Window, fetch_page

_MOST_AT_ONCE = 1000


class GroupInfo(Shape, frozen=True):
    id: UUID
    name: str
    member_count: int


class Groups:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def page(self, window: Window) -> Page[GroupInfo]:
        members = select(func.count()).where(Membership.group_id == Group.id).scalar_subquery()
        query = select(Group.id, Group.name, members).order_by(Group.folded_name)
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
        return Page([GroupInfo(*row) for row in rows], total)


async def ensure_groups(session: AsyncSession, names: Sequence[str]) -> list[UUID]:
    """Makes those that do not exist yet."""
    if len(names) > _MOST_AT_ONCE:
        raise InvalidInputError(f"That is {len(names):,} groups. Name {_MOST_AT_ONCE:,} or fewer.")
    cleaned = (typed(" ".join(name.split()), what="group name", max_length=100) for name in reversed(names))
    wanted = {name.casefold(): name for name in cleaned}
    if not wanted:
        return []
    # Sorted, so that concurrent requests lock rows in one order.
    rows = [{"name": name, "folded_name": folded} for folded, name in sorted(wanted.items())]
    await session.execute(insert(Group).on_conflict_do_nothing(), rows)
    return list(await session.scalars(select(Group.id).where(Group.folded_name.in_(wanted))))
