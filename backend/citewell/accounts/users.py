"""Users and their passwords."""

import asyncio
import secrets
from uuid import UUID

from msgspec import field
from pwdlib import PasswordHash
from sqlalchemy import exists, select, update
from sqlalchemy.dialects.postgresql import insert

from citewell.accounts.groups import ensure_groups
from citewell.core.errors import ConflictError, InvalidInputError, NotFoundError, NotSignedInError
from citewell.core.shapes import Shape
from citewell.core.text import storable, typed
from citewell.db.account_tables import Group, Membership, Role, User
from citewell.db.connection import Database

FIRST_ADMIN = "admin"
MAX_USERNAME_LENGTH = 200
MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 1000


class Account(Shape, frozen=True):
    id: UUID
    username: str
    role: Role
    groups: list[str] = field(default_factory=list)


def generate_password() -> str:
    return "-".join("".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(5)) for _ in range(4))


class Users:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._hasher = PasswordHash.recommended()
        # Each Argon2 hash takes 64 MB.
        self._hashing = asyncio.Semaphore(2)

    async def create_first_admin(self, password: str) -> bool:
        """False when there is a user already."""
        async with self._database.begin() as session:
            if await session.scalar(select(exists().select_from(User))):
                return False
            row = insert(User).values(username=FIRST_ADMIN, password_hash=await self._hash(password), role="admin")
            return await session.scalar(row.on_conflict_do_nothing().returning(User.id)) is not None

    async def create(self, username: str, password: str, role: Role, groups: list[str]) -> Account:
        """Groups are made as needed."""
        username = typed(normal_username(username), what="username", max_length=MAX_USERNAME_LENGTH)
        _check_password(password)
        row = insert(User).values(username=username, password_hash=await self._hash(password), role=role)
        async with self._database.begin() as session:
            user: User | None = await session.scalar(row.on_conflict_do_nothing().returning(User))
            if user is None:
                raise ConflictError(f"There is already a user named “{username}”. Choose another name.")
            session.add_all(Membership(user_id=user.id, group_id=each) for each in await ensure_groups(session, groups))
        return await self.account_of(user)

    async def account_of(self, user: User) -> Account:
        names = select(Group.name).join(Membership).where(Membership.user_id == user.id).order_by(Group.folded_name)
        async with self._database.session() as session:
            return Account(user.id, user.username, user.role, list(await session.scalars(names)))

    async def find(self, user_id: UUID) -> User | None:
        async with self._database.session() as session:
            return await session.get(User, user_id)

    async def authenticate(self, username: str, password: str) -> User:
        async with self._database.session() as session:
            user = await session.scalar(select(User).where(User.username == normal_username(username)))
        if user is None:
            # As slow as a real check, so that the time taken does not tell which names exist.
            await self._hash(password)
        else:
            async with self._hashing:
                if await asyncio.to_thread(self._hasher.verify, password, user.password_hash):
                    return user
        raise NotSignedInError("The username or password is wrong.")

    async def set_password(self, username: str, password: str) -> User:
        """Every session of the user ends."""
        _check_password(password)
        change = (
            update(User)
            .where(User.username == normal_username(username))
            .values(password_hash=await self._hash(password), session_epoch=User.session_epoch + 1)
        )
        async with self._database.begin() as session:
            user: User | None = await session.scalar(change.returning(User))
        if user is None:
            raise NotFoundError(f"There is no user named {username}. The first start of `citewell serve` makes admin.")
        return user

    async def _hash(self, password: str) -> str:
        async with self._hashing:
            return await asyncio.to_thread(self._hasher.hash, password)


def _check_password(password: str) -> None:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise InvalidInputError(f"Choose a password of {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH:,} characters.")


def normal_username(username: str) -> str:
    return storable(username).strip().casefold()
