"""Groups of users. A name means the same group in any letter case."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import Select, delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.core.errors import ConflictError, InvalidInputError, NotFoundError
from citewell.core.shapes import Page, Shape
from citewell.core.text import storable, typed
from citewell.db.account_tables import Group, Membership, User
from citewell.db.base import among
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

    async def page(self, window: Window, *, search: str | None = None) -> Page[GroupInfo]:
        query = _select_groups().order_by(Group.folded_name)
        if search:
            query = query.where(Group.folded_name.contains(storable(search).strip().casefold(), autoescape=True))
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
        return Page([GroupInfo(*row) for row in rows], total)

    async def create(self, name: str) -> GroupInfo:
        name = group_name(name)
        row = insert(Group).values(name=name, folded_name=name.casefold())
        async with self._database.begin() as session:
            group_id = await session.scalar(row.on_conflict_do_nothing().returning(Group.id))
        if group_id is None:
            raise _taken(name)
        return GroupInfo(group_id, name, 0)

    async def rename(self, group_id: UUID, name: str) -> GroupInfo:
        name = group_name(name)
        try:
            async with self._database.begin() as session:
                group = await _locked(session, group_id)
                group.name, group.folded_name = name, name.casefold()
                return await _info(session, group_id)
        except IntegrityError:
            raise _taken(name) from None

    async def delete(self, group_id: UUID) -> None:
        async with self._database.begin() as session:
            await session.delete(await _locked(session, group_id))

    async def add_members(self, group_id: UUID, user_ids: Sequence[UUID]) -> GroupInfo:
        users = select(User.id).where(among(User.id, user_ids)).order_by(User.id)
        async with self._database.begin() as session:
            # Users before the group, which is the order in which a change of one user's groups locks them.
            found = list(await session.scalars(users.with_for_update(read=True)))
            await _locked(session, group_id)
            if missing := set(user_ids) - set(found):
                raise InvalidInputError(f"There is no user with the id {min(missing)}. Nobody was added.")
            if found:
                rows = [{"user_id": each, "group_id": group_id} for each in found]
                await session.execute(insert(Membership).on_conflict_do_nothing(), rows)
            return await _info(session, group_id)

    async def remove_member(self, group_id: UUID, user_id: UUID) -> None:
        removal = delete(Membership).where(Membership.group_id == group_id, Membership.user_id == user_id)
        async with self._database.begin() as session:
            if await session.scalar(removal.returning(Membership.user_id)) is None:
                raise NotFoundError("That user is not in that group.")


async def ensure_groups(session: AsyncSession, names: Sequence[str]) -> list[UUID]:
    """Makes those that do not exist yet. None of them can be deleted until the transaction ends."""
    if len(names) > _MOST_AT_ONCE:
        raise InvalidInputError(f"That is {len(names):,} groups. Name {_MOST_AT_ONCE:,} or fewer.")
    wanted = {name.casefold(): name for name in map(group_name, reversed(names))}
    if not wanted:
        return []
    # Sorted, so that concurrent requests lock rows in one order.
    rows = [{"name": name, "folded_name": folded} for folded, name in sorted(wanted.items())]
    await session.execute(insert(Group).on_conflict_do_nothing(), rows)
    found = select(Group.id).where(Group.folded_name.in_(wanted)).with_for_update(read=True, key_share=True)
    return list(await session.scalars(found))


async def set_groups(session: AsyncSession, user_id: UUID, names: Sequence[str]) -> None:
    """The user is then in these groups, and no others."""
    wanted = await ensure_groups(session, names)
    await session.execute(delete(Membership).where(Membership.user_id == user_id, ~among(Membership.group_id, wanted)))
    if wanted:
        rows = [{"user_id": user_id, "group_id": each} for each in wanted]
        await session.execute(insert(Membership).on_conflict_do_nothing(), rows)


def group_name(name: str) -> str:
    return typed(" ".join(name.split()), what="group name", max_length=100)


def _taken(name: str) -> ConflictError:
    return ConflictError(f"There is already a group named “{name}”. Choose another name.")


def _select_groups() -> Select[UUID, str, int]:
    return select(Group.id, Group.name, select(func.count()).where(Membership.group_id == Group.id).scalar_subquery())


async def _info(session: AsyncSession, group_id: UUID) -> GroupInfo:
    return GroupInfo(*(await session.execute(_select_groups().where(Group.id == group_id))).one())


async def _locked(session: AsyncSession, group_id: UUID) -> Group:
    group = await session.get(Group, group_id, with_for_update=True)
    if group is None:
        raise NotFoundError("There is no such group. It may have been deleted.")
    return group
