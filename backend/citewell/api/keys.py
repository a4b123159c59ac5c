"""API keys."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from litestar import Controller, delete, get, post
from litestar.params import FromPath, FromQuery, JSONBody
from msgspec import Meta, field

from citewell.accounts.keys import MAX_KEY_NAME_LENGTH, IssuedKey, KeyInfo
from citewell.api.access import ADMINS, SESSIONS
from citewell.api.dependencies import TheAccount, TheBackend, TheWindow
from citewell.core.shapes import Page, Shape
from citewell.db.account_tables import KeyScope


# A misspelt field must not make a key that does more, or lasts longer, than was meant.
class NewKey(Shape, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(max_length=MAX_KEY_NAME_LENGTH)]
    scopes: Annotated[list[KeyScope], Meta(min_length=1, max_length=10)] = field(default_factory=lambda: ["ask"])
    expires_at: datetime | None = None


class KeyController(Controller):
    tags = ("API keys",)

    @post("/auth/keys", opt=SESSIONS, operation_id="createKey")
    async def create(self, backend: TheBackend, account: TheAccount, data: JSONBody[NewKey]) -> IssuedKey:
        """The key itself is given this once."""
        return await backend.keys.issue(account, data.name, data.scopes, data.expires_at)

    @get("/auth/keys", opt=SESSIONS, operation_id="listOwnKeys")
    async def own(self, backend: TheBackend, account: TheAccount, window: TheWindow) -> Page[KeyInfo]:
        return await backend.keys.page(window, owner_id=account.id)

    @delete("/auth/keys/{id:uuid}", opt=SESSIONS, operation_id="revokeOwnKey")
    async def revoke_own(self, backend: TheBackend, account: TheAccount, id: FromPath[UUID]) -> None:
        await backend.keys.revoke(id, owner_id=account.id)

    @get("/admin/keys", opt=ADMINS, operation_id="listKeys")
    async def page(
        self,
        backend: TheBackend,
        window: TheWindow,
        owner: FromQuery[UUID | None] = None,
        search: FromQuery[str | None] = None,
    ) -> Page[KeyInfo]:
        return await backend.keys.page(window, owner_id=owner, search=search)

    @delete("/admin/keys/{id:uuid}", opt=ADMINS, operation_id="revokeKey")
    async def revoke(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        await backend.keys.revoke(id, owner_id=None)
