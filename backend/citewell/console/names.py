"""The names by which people know the things that requests give by id."""

from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import Uuid, select, union_all

from citewell.accounts.usernames import normal_username
from citewell.core.text import storable
from citewell.db.account_tables import User
from citewell.db.base import Table, among
from citewell.db.connection import Database


async def names_of(database: Database, ids: Sequence[UUID]) -> dict[UUID, str]:
    """From every table of named things, so that a new kind needs no mention here."""
    queries = [
        select(table.c.id, table.c[name]).where(among(table.c.id, ids))
        for table in Table.metadata.tables.values()
        for name in ("name", "username")
        if name in table.c and "id" in table.c and isinstance(table.c.id.type, Uuid)
    ]
    async with database.session() as session:
        return {row[0]: row[1] for row in await session.execute(union_all(*queries))}


async def known_username(database: Database, typed: str) -> str | None:
    """None for anything else, which may well be a password."""
    async with database.session() as session:
        return await session.scalar(select(User.username).where(User.username == normal_username(storable(typed))))
