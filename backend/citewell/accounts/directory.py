"""Users as an admin manages them."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from msgspec import UNSET, Meta, UnsetType, field
from msgspec.structs import asdict
from sqlalchemy import ColumnElement, delete, exists, func, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.groups import set_groups
from citewell.accounts.usernames import MAX_USERNAME_LENGTH, normal_username
from citewell.accounts.users import (
    Account,
    Nickname,
    Users,
    add_user,
    as_account,
    clean_nickname,
    locked_user,
    no_such_user,
    select_accounts,
)
from citewell.core.errors import ConflictError, InvalidInputError
from citewell.core.shapes import Page, Shape
from citewell.core.text import storable
from citewell.db.account_tables import ApiKey, Editorship, Identity, Membership, Role, User
from citewell.db.base import among
from citewell.db.connection import Database
from citewell.db.knowledge_tables import Collection
from citewell.db.paging import Window, fetch_page

UserStatus = Literal["active", "deactivated"]
CollectionIds = Annotated[list[UUID], Meta(max_length=1000)]


class UserInfo(Account, frozen=True, kw_only=True):
    is_active: bool
    uses_sso: bool
    created_at: datetime
    last_sign_in_at: datetime | None


class NewUser(Shape, frozen=True):
    username: Annotated[str, Meta(max_length=MAX_USERNAME_LENGTH)]
    password: str
    role: Role = "member"
    groups: list[str] = field(default_factory=list)
    edits: CollectionIds = field(default_factory=list)
    nickname: Nickname | None = None


class UserChange(Shape, frozen=True, forbid_unknown_fields=True):
    """A field that is left out stays as it is."""

    role: Role | UnsetType = UNSET
    groups: list[str] | UnsetType = UNSET
    edits: CollectionIds | UnsetType = UNSET
    nickname: Nickname | UnsetType | None = UNSET
    is_active: bool | UnsetType = UNSET


class Directory:
    def __init__(self, database: Database, users: Users) -> None:
        self._database = database
        self._users = users

    async def page(
        self, window: Window, *, search: str | None, role: Role | None, status: UserStatus | None, group: UUID | None
    ) -> Page[UserInfo]:
        conditions: list[ColumnElement[bool]] = []
        if search:
            in_username = User.username.contains(normal_username(search), autoescape=True)
            conditions.append(or_(in_username, User.nickname.icontains(storable(search).strip(), autoescape=True)))
        if role:
            conditions.append(User.role == role)
        if status:
            conditions.append(User.is_active == (status == "active"))
        if group:
            conditions.append(User.id.in_(select(Membership.user_id).where(Membership.group_id == group)))
        return await self._page(conditions, window)

    async def one(self, user_id: UUID) -> UserInfo:
        found = await self._page([User.id == user_id], Window())
        if not found.items:
            raise no_such_user()
        return found.items[0]

    async def create(self, new: NewUser) -> UserInfo:
        """Groups are made as needed."""
        password_hash = await self._users.hash_new_password(new.password)
        async with self._database.begin() as session:
            user = await add_user(session, new.username, new.role, password_hash)
            user.nickname = clean_nickname(new.nickname)
            await set_groups(session, user.id, new.groups)
            await _set_edits(session, user, new.edits)
        return await self.one(user.id)

    async def change(self, user_id: UUID, change: UserChange) -> UserInfo:
        async with self._database.begin() as session, keeping_an_admin(session):
            user = await locked_user(session, user_id)
            if change.role is not UNSET and change.role != user.role:
                user.role = change.role
                await _set_edits(session, user, [])
                await session.execute(update(Identity).where(Identity.user_id == user_id).values(made_admin=False))
            if change.edits is not UNSET:
                await _set_edits(session, user, change.edits)
            if change.groups is not UNSET:
                await set_groups(session, user_id, change.groups)
            if change.nickname is not UNSET:
                user.nickname = clean_nickname(change.nickname)
            if change.is_active is not UNSET:
                user.is_active = change.is_active
            if change.is_active is False:
                user.session_epoch += 1
                await session.execute(delete(ApiKey).where(ApiKey.user_id == user_id))
        return await self.one(user_id)

    async def delete(self, user_id: UUID) -> None:
        async with self._database.begin() as session, keeping_an_admin(session):
            await session.delete(await locked_user(session, user_id))

    async def _page(self, conditions: list[ColumnElement[bool]], window: Window) -> Page[UserInfo]:
        uses_sso = exists().where(Identity.user_id == User.id)
        query = select_accounts().add_columns(uses_sso).where(*conditions).order_by(User.username)
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
        users = [
            UserInfo(
                **asdict(as_account(user, *details)),
                is_active=user.is_active,
                uses_sso=is_linked,
                created_at=user.created_at,
                last_sign_in_at=user.last_sign_in_at,
            )
            for user, *details, is_linked in rows
        ]
        return Page(users, total)


@asynccontextmanager
async def keeping_an_admin(session: AsyncSession) -> AsyncIterator[None]:
    """Refuses changes that leave no active admin. They take turns, or two admins could remove each other."""
    await session.execute(select(func.pg_advisory_xact_lock(func.hashtext("citewell:admins"))))
    yield
    if not await session.scalar(select(exists().where(User.role == "admin", User.is_active))):
        raise ConflictError("That would leave no active admin. Make someone else an admin first.")


async def _set_edits(session: AsyncSession, user: User, collection_ids: Sequence[UUID]) -> None:
    await session.execute(delete(Editorship).where(Editorship.user_id == user.id))
    if not collection_ids:
        return
    if user.role != "editor":
        raise InvalidInputError("Only an editor is given collections. Choose that role, or no collections.")
    kept = select(Collection.id).where(among(Collection.id, collection_ids)).with_for_update(read=True, key_share=True)
    found = list(await session.scalars(kept))
    if missing := set(collection_ids) - set(found):
        raise InvalidInputError(f"There is no collection with the id {min(missing)}. It may have been deleted.")
    await session.execute(insert(Editorship), [{"user_id": user.id, "collection_id": each} for each in found])
