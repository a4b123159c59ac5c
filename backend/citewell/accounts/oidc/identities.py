"""The user behind an issuer and a subject. A name or an e-mail address never leads to an existing user."""

import hashlib

from sqlalchemy import delete, exists, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncSession

from citewell.accounts.directory import keeping_an_admin
from citewell.accounts.groups import ensure_groups
from citewell.accounts.oidc.claims import Person
from citewell.accounts.oidc.failures import SignOnError
from citewell.accounts.usernames import new_username
from citewell.accounts.users import FIRST_ADMIN, MAX_NICKNAME_LENGTH, add_user, clean_nickname, locked_user
from citewell.core.errors import InvalidInputError
from citewell.db.account_tables import Editorship, Identity, Membership, User
from citewell.db.base import among
from citewell.db.connection import Database

_WISH_LENGTH = 150


class Identities:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def admit(self, person: Person) -> User:
        # Its lock also keeps two first sign-ins at once from making two users.
        async with self._database.begin() as session, keeping_an_admin(session):
            identity = await session.get(Identity, (person.issuer, person.subject)) or await _enrol(session, person)
            user = await locked_user(session, identity.user_id)
            if not user.is_active:
                raise SignOnError("deactivated", f"{user.username} is deactivated.")
            await _renew_groups(session, user, person.groups)
            await _renew_role(session, user, identity, is_admin=person.is_admin)
        return user


async def _enrol(session: AsyncSession, person: Person) -> Identity:
    user = await add_user(session, await _free_username(session, person), "member", None)
    user.nickname = clean_nickname(person.name[:MAX_NICKNAME_LENGTH])
    identity = Identity(issuer=person.issuer, subject=person.subject, user_id=user.id, made_admin=False)
    session.add(identity)
    await session.flush()
    return identity


async def _free_username(session: AsyncSession, person: Person) -> str:
    suffix = hashlib.sha256(f"{person.issuer} {person.subject}".encode()).hexdigest()[:8]
    try:
        wish = new_username(person.username)[:_WISH_LENGTH].strip()
    except InvalidInputError:
        return f"user-{suffix}"
    is_taken = wish == FIRST_ADMIN or await session.scalar(select(exists().where(User.username == wish)))
    return f"{wish}-{suffix}" if is_taken else wish


async def _renew_groups(session: AsyncSession, user: User, names: list[str]) -> None:
    group_ids = await ensure_groups(session, names)
    given_before = delete(Membership).where(Membership.user_id == user.id, Membership.from_provider)
    await session.execute(given_before.where(~among(Membership.group_id, group_ids)))
    if group_ids:
        rows = [{"user_id": user.id, "group_id": each, "from_provider": True} for each in group_ids]
        await session.execute(insert(Membership).on_conflict_do_nothing(), rows)


async def _renew_role(session: AsyncSession, user: User, identity: Identity, *, is_admin: bool) -> None:
    another_admin = select(exists().where(User.role == "admin", User.is_active, User.id != user.id))
    if is_admin and user.role != "admin":
        user.role, identity.made_admin = "admin", True
    elif not is_admin and identity.made_admin and await session.scalar(another_admin):
        was_editor = await session.scalar(select(exists().where(Editorship.user_id == user.id)))
        user.role, identity.made_admin = "editor" if was_editor else "member", False
