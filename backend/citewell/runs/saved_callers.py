"""Who a waiting run works for. Only who they are is kept: what they may do is read afresh."""

from datetime import UTC, datetime
from typing import Self
from uuid import UUID

import msgspec
from sqlalchemy import or_, select

from citewell.accounts.users import Users
from citewell.core.errors import ForbiddenError
from citewell.core.languages import Language
from citewell.core.sayings import say
from citewell.db.account_tables import ApiKey
from citewell.db.connection import Database
from citewell.db.settings_store import SettingsStore
from citewell.runs.callers import Caller, Visitor, scope_of
from citewell.runs.visitors import scope_of_visitor


class SavedCaller(msgspec.Struct, frozen=True):
    account_id: UUID | None
    guest_key: str | None
    language: Language
    address: str | None
    key_prefix: str | None
    visitor: Visitor | None

    @classmethod
    def of(cls, caller: Caller) -> Self:
        account_id = caller.account.id if caller.account else None
        return cls(account_id, caller.guest_key, caller.language, caller.address, caller.key_prefix, caller.visitor)


class SavedCallers:
    def __init__(self, database: Database, users: Users, settings: SettingsStore) -> None:
        self._database = database
        self._users = users
        self._settings = settings

    async def restore(self, saved: SavedCaller) -> Caller:
        account = await self._users.active_account(saved.account_id) if saved.account_id else None
        scope = scope_of(account)
        if saved.visitor:
            async with self._database.session() as session:
                scope = await scope_of_visitor(session, saved.visitor)
        elif not await self._is_admitted(saved, is_active=account is not None):
            raise ForbiddenError(say("asker_lost_access"))
        return Caller(scope, account, saved.guest_key, saved.language, saved.address, saved.key_prefix, saved.visitor)

    async def _is_admitted(self, saved: SavedCaller, *, is_active: bool) -> bool:
        if saved.account_id is None:
            return (await self._settings.read()).guest_access
        if not is_active or saved.key_prefix is None:
            return is_active
        is_valid = or_(ApiKey.expires_at.is_(None), ApiKey.expires_at > datetime.now(UTC))
        key = select(ApiKey.id).where(ApiKey.user_id == saved.account_id, ApiKey.prefix == saved.key_prefix, is_valid)
        async with self._database.session() as session:
            return await session.scalar(key) is not None
