"""Users, and how they prove who they are."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated
from uuid import UUID

from msgspec import Meta, field
from sqlalchemy import ARRAY, Select, Text, Uuid, exists, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.passwords import Passwords, check_new_password
from citewell.accounts.usernames import MAX_USERNAME_LENGTH, new_username, normal_username
from citewell.core.errors import ConflictError, InvalidInputError, NotFoundError, NotSignedInError
from citewell.core.languages import Language
from citewell.core.shapes import Shape
from citewell.core.text import storable, typed
from citewell.db.account_tables import Avatar, Editorship, Group, Membership, Role, User
from citewell.db.connection import Database

FIRST_ADMIN = "admin"
MAX_NICKNAME_LENGTH = 100

_ADMINS_NAMED = 10

Nickname = Annotated[str, Meta(max_length=MAX_NICKNAME_LENGTH)]


class Account(Shape, frozen=True):
    id: UUID
    username: str
    role: Role
    groups: list[str] = field(default_factory=list)
    group_ids: list[UUID] = field(default_factory=list)
    edits: list[UUID] = field(default_factory=list)
    """The collections that an editor manages."""
    nickname: str | None = None
    language: Language | None = None
    has_avatar: bool = False
    has_password: bool = True


class Users:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._passwords = Passwords()

    async def create_first_admin(self, password: str) -> bool:
        """False when there is a user already."""
        async with self._database.begin() as session:
            if await session.scalar(select(exists().select_from(User))):
                return False
            hashed = await self._passwords.hash(password)
            row = insert(User).values(username=FIRST_ADMIN, password_hash=hashed, role="admin")
            return await session.scalar(row.on_conflict_do_nothing().returning(User.id)) is not None

    async def account(self, user_id: UUID) -> Account:
        async with self._database.session() as session:
            row = (await session.execute(select_accounts().where(User.id == user_id))).first()
        if row is None:
            raise no_such_user()
        return as_account(*row)

    async def account_of(self, user: User) -> Account:
        return await self.account(user.id)

    async def active_account(self, user_id: UUID, *, session_epoch: int | None = None) -> Account | None:
        """Read afresh for each request, so that a change of role or groups holds at once."""
        query = select_accounts().where(User.id == user_id, User.is_active)
        if session_epoch is not None:
            query = query.where(User.session_epoch == session_epoch)
        async with self._database.session() as session:
            row = (await session.execute(query)).first()
        return None if row is None else as_account(*row)

    async def named(self, username: str) -> Account:
        user = await self._find(username)
        if user is None:
            raise NotFoundError(f"There is no user named “{username[:MAX_USERNAME_LENGTH]}”. Check the spelling.")
        return await self.account(user.id)

    async def authenticate(self, username: str, password: str) -> User:
        user = await self._find(username)
        is_right = await self._passwords.verify(password, user.password_hash if user else None)
        if user is None or not is_right:
            raise NotSignedInError("The username or password is wrong.")
        return user

    async def note_sign_in(self, user: User) -> None:
        change = update(User).where(User.id == user.id, User.is_active).values(last_sign_in_at=func.now())
        async with self._database.begin() as session:
            if await session.scalar(change.returning(User.id)) is None:
                raise NotSignedInError("This account has been deactivated. Ask an admin to reactivate it.")

    async def hash_new_password(self, password: str) -> str:
        check_new_password(password)
        return await self._passwords.hash(password)

    async def change_password(self, user_id: UUID, current: str, new: str) -> User:
        """Every session of the user ends."""
        async with self._database.session() as session:
            before = await session.get(User, user_id)
        if before is None or before.password_hash is None:
            raise InvalidInputError("You sign in through single sign-on, so change your password there.")
        if not await self._passwords.verify(current, before.password_hash):
            raise InvalidInputError("The current password is wrong. Nothing was changed.")
        hashed = await self.hash_new_password(new)
        async with self._database.begin() as session:
            user = await locked_user(session, user_id)
            # Otherwise a change that was under way would undo an admin's reset.
            if user.session_epoch != before.session_epoch or not user.is_active:
                raise NotSignedInError("Your session has ended. Sign in again.")
            return _with_password(user, hashed)

    async def set_password(self, user_id: UUID, password: str) -> User:
        """Every session of the user ends."""
        hashed = await self.hash_new_password(password)
        async with self._database.begin() as session:
            return _with_password(await locked_user(session, user_id), hashed)

    async def let_back_in(self, username: str, password: str) -> User:
        """Sets a password, and reactivates the user."""
        found = await self._find(username)
        hashed = await self.hash_new_password(password)
        async with self._database.begin() as session:
            if found is None:
                raise NotFoundError(f"There is no user named {username}. {await _name_the_admins(session)}")
            user = await locked_user(session, found.id)
            user.is_active = True
            return _with_password(user, hashed)

    async def _find(self, username: str) -> User | None:
        if len(username) > MAX_USERNAME_LENGTH:
            return None
        # Names that were stored when only letter case was folded must still match, and come first.
        as_typed = unicodedata.normalize("NFC", storable(username).strip().casefold())
        query = select(User).where(User.username.in_([as_typed, normal_username(username)]))
        async with self._database.session() as session:
            user: User | None = await session.scalar(query.order_by(User.username != as_typed))
        return user


async def add_user(session: AsyncSession, username: str, role: Role, password_hash: str | None) -> User:
    username = new_username(username)
    row = insert(User).values(username=username, password_hash=password_hash, role=role)
    user: User | None = await session.scalar(row.on_conflict_do_nothing().returning(User))
    if user is None:
        raise ConflictError(f"There is already a user named “{username}”. Choose another name.")
    return user


async def locked_user(session: AsyncSession, user_id: UUID) -> User:
    user = await session.get(User, user_id, with_for_update={"key_share": True})
    if user is None:
        raise no_such_user()
    return user


def no_such_user() -> NotFoundError:
    return NotFoundError("There is no such user. They may have been deleted.")


def clean_nickname(nickname: str | None) -> str | None:
    name = " ".join(storable(nickname or "").split())
    return typed(name, what="nickname", max_length=MAX_NICKNAME_LENGTH) if name else None


def select_accounts() -> Select[User, Sequence[str], Sequence[UUID], Sequence[UUID], bool]:
    """Its rows are what `as_account` takes."""
    groups = select(Group.name).join(Membership).where(Membership.user_id == User.id).order_by(Group.folded_name)
    edits = select(Editorship.collection_id).where(Editorship.user_id == User.id).order_by(Editorship.collection_id)
    return select(
        User,
        func.array(groups.scalar_subquery(), type_=ARRAY(Text)),
        func.array(groups.with_only_columns(Group.id).scalar_subquery(), type_=ARRAY(Uuid)),
        func.array(edits.scalar_subquery(), type_=ARRAY(Uuid)),
        exists().where(Avatar.user_id == User.id),
    )


def as_account(
    user: User, groups: Sequence[str], group_ids: Sequence[UUID], edits: Sequence[UUID], has_avatar: bool
) -> Account:
    return Account(
        id=user.id,
        username=user.username,
        role=user.role,
        groups=list(groups),
        group_ids=list(group_ids),
        edits=list(edits) if user.role == "editor" else [],
        nickname=user.nickname,
        language=user.language,
        has_avatar=has_avatar,
        has_password=user.password_hash is not None,
    )


def _with_password(user: User, password_hash: str) -> User:
    user.password_hash = password_hash
    user.session_epoch += 1
    return user


async def _name_the_admins(session: AsyncSession) -> str:
    admins = select(User.username).where(User.role == "admin").order_by(User.username).limit(_ADMINS_NAMED)
    names = ", ".join(await session.scalars(admins))
    return f"Name one of the admins: {names}." if names else "The first start of `citewell serve` makes admin."
