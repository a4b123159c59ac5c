"""Sign-in sessions. Redis holds only a hash of each token."""

import hashlib
import secrets
from datetime import timedelta
from uuid import UUID

from redis.asyncio import Redis

from citewell.accounts.users import Account, Users
from citewell.db.account_tables import User

SESSION_LIFETIME = timedelta(days=14)


class Sessions:
    def __init__(self, redis: Redis, users: Users) -> None:
        self._redis = redis
        self._users = users

    async def begin(self, user: User) -> str:
        """Refuses a deactivated user."""
        await self._users.note_sign_in(user)
        token = secrets.token_urlsafe(32)
        await self.bind(token, user)
        return token

    async def bind(self, token: str, user: User) -> None:
        await self._redis.set(_key(token), f"{user.id} {user.session_epoch}", ex=SESSION_LIFETIME)

    async def account_of(self, token: str) -> Account | None:
        held = await self._redis.get(_key(token))
        if held is None:
            return None
        user_id, epoch = str(held).split()
        return await self._users.active_account(UUID(user_id), session_epoch=int(epoch))

    async def end(self, token: str) -> None:
        await self._redis.delete(_key(token))


def _key(token: str) -> str:
    return f"citewell:session:{hashlib.sha256(token.encode()).hexdigest()}"
