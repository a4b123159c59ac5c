"""API keys. The database holds only a hash of each."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import delete, func, or_, select, update

from citewell.accounts.users import Account
from citewell.core.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError, NotSignedInError
from citewell.core.shapes import Page, Shape
from citewell.core.text import storable, typed
from citewell.db.account_tables import ApiKey, KeyScope, Role, User
from citewell.db.connection import Database
from citewell.db.paging import Window, fetch_page

KEY_MARK = "citewell_"
MAX_KEY_NAME_LENGTH = 100

_SHOWN_LENGTH = len(KEY_MARK) + 6
_MOST_FOR_A_USER = 100
_LAST_USE_PRECISION = timedelta(minutes=1)
_SCOPES_OF: dict[Role, tuple[KeyScope, ...]] = {
    "member": ("ask",),
    "editor": ("ask", "documents"),
    "admin": ("ask", "documents", "admin"),
}


class KeyInfo(Shape, frozen=True):
    id: UUID
    name: str
    prefix: str
    scopes: list[KeyScope]
    owner_id: UUID
    owner: str
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None


class IssuedKey(KeyInfo, frozen=True):
    key: str
    """Shown this once."""


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def issue(
        self, owner: Account, name: str, scopes: Sequence[KeyScope], expires_at: datetime | None
    ) -> IssuedKey:
        if beyond := sorted(set(scopes) - set(_SCOPES_OF[owner.role])):
            raise ForbiddenError(f"A key cannot do more than its owner. Leave out the scope “{beyond[0]}”.")
        secret = KEY_MARK + secrets.token_hex(24)
        key = ApiKey(
            user_id=owner.id,
            name=typed(name, what="key's name", max_length=MAX_KEY_NAME_LENGTH),
            prefix=secret[:_SHOWN_LENGTH],
            sha256=_digest(secret),
            scopes=[scope for scope in _SCOPES_OF[owner.role] if scope in scopes],
            created_at=datetime.now(UTC),
            expires_at=expires_at and _in_the_future(expires_at),
        )
        async with self._database.begin() as session:
            # Locked, so that a deactivation at the same moment cannot miss the key.
            if not await session.scalar(select(User.is_active).where(User.id == owner.id).with_for_update()):
                raise NotSignedInError("This account is no longer active. Ask an admin.")
            held = await session.scalar(select(func.count()).where(ApiKey.user_id == owner.id))
            if (held or 0) >= _MOST_FOR_A_USER:
                raise ConflictError(f"A user can have {_MOST_FOR_A_USER} keys. Revoke one that is not in use.")
            session.add(key)
        return IssuedKey(**_fields(key, owner.username), key=secret)

    async def use(self, secret: str) -> ApiKey | None:
        now = datetime.now(UTC)
        async with self._database.begin() as session:
            key = await session.scalar(select(ApiKey).where(ApiKey.sha256 == _digest(secret)))
            if key is None or (key.expires_at and key.expires_at <= now):
                return None
            if key.last_used_at is None or now - key.last_used_at > _LAST_USE_PRECISION:
                await session.execute(update(ApiKey).where(ApiKey.id == key.id).values(last_used_at=now))
        return key

    async def page(self, window: Window, *, owner_id: UUID | None, search: str | None = None) -> Page[KeyInfo]:
        """Newest first; everyone's where no owner is given."""
        query = select(ApiKey, User.username).join(User).order_by(ApiKey.created_at.desc(), ApiKey.id)
        if owner_id:
            query = query.where(ApiKey.user_id == owner_id)
        if search:
            texts = ApiKey.name, ApiKey.prefix, User.username
            query = query.where(or_(*(text.icontains(storable(search).strip(), autoescape=True) for text in texts)))
        async with self._database.session() as session:
            rows, total = await fetch_page(session, query, window)
        return Page([KeyInfo(**_fields(key, owner)) for key, owner in rows], total)

    async def revoke(self, key_id: UUID, *, owner_id: UUID | None) -> None:
        removal = delete(ApiKey).where(ApiKey.id == key_id)
        if owner_id:
            removal = removal.where(ApiKey.user_id == owner_id)
        async with self._database.begin() as session:
            if await session.scalar(removal.returning(ApiKey.id)) is None:
                raise NotFoundError("There is no such key. It may have been revoked already.")


def _in_the_future(moment: datetime) -> datetime:
    now = datetime.now(UTC)
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if not now < moment < now + timedelta(days=36_500):
        raise InvalidInputError("A key must expire in the future, within 100 years. Choose another time, or none.")
    return moment.astimezone(UTC)


def _digest(secret: str) -> str:
    """A key is random and long, so it needs no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def _fields(key: ApiKey, owner: str) -> dict[str, Any]:
    shown = "id", "name", "prefix", "scopes", "created_at", "expires_at", "last_used_at"
    return {"owner_id": key.user_id, "owner": owner} | {name: getattr(key, name) for name in shown}
