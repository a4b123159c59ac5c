"""Users."""

from typing import Annotated
from uuid import UUID

from litestar import Controller, delete, get, patch, post, put
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from citewell.accounts.directory import NewUser, UserChange, UserInfo, UserStatus
from citewell.accounts.usernames import MAX_USERNAME_LENGTH
from citewell.api.access import ADMIN_SESSIONS, ADMINS
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.core.errors import ForbiddenError
from citewell.core.shapes import Page, Shape
from citewell.db.account_tables import Role
from citewell.runs.callers import Caller


class NewPassword(Shape, frozen=True):
    password: str


class UserController(Controller):
    path = "/admin/users"
    tags = ("Users",)
    opt = ADMINS

    @get(operation_id="listUsers")
    async def page(
        self,
        backend: TheBackend,
        window: TheWindow,
        search: Annotated[str, QueryParameter(max_length=MAX_USERNAME_LENGTH)] = "",
        role: FromQuery[Role | None] = None,
        status: FromQuery[UserStatus | None] = None,
        group: FromQuery[UUID | None] = None,
    ) -> Page[UserInfo]:
        return await backend.directory.page(window, search=search, role=role, status=status, group=group)

    @post(operation_id="createUser")
    async def create(self, backend: TheBackend, caller: TheCaller, data: JSONBody[NewUser]) -> UserInfo:
        """Groups are made as needed."""
        if data.role == "admin":
            _refuse_keys(caller)
        return await backend.directory.create(data)

    @get("/{id:uuid}", operation_id="getUser")
    async def one(self, backend: TheBackend, id: FromPath[UUID]) -> UserInfo:
        return await backend.directory.one(id)

    @patch("/{id:uuid}", operation_id="changeUser")
    async def change(
        self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID], data: JSONBody[UserChange]
    ) -> UserInfo:
        """Deactivation ends the user's sessions and revokes their keys."""
        if data.role == "admin" or (data.is_active is True and (await backend.users.account(id)).role == "admin"):
            _refuse_keys(caller)
        return await backend.directory.change(id, data)

    @put("/{id:uuid}/password", status_code=204, opt=ADMIN_SESSIONS, operation_id="setUserPassword")
    async def set_password(
        self, backend: TheBackend, caller: TheCaller, id: FromPath[UUID], data: JSONBody[NewPassword]
    ) -> None:
        """Someone else's. Their sessions end."""
        if caller.account and caller.account.id == id:
            raise ForbiddenError("Change your own password on your profile, which asks for the current one.")
        await backend.users.set_password(id, data.password)

    @delete("/{id:uuid}", operation_id="deleteUser")
    async def remove(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        """Their conversations and keys are deleted with them."""
        await backend.directory.delete(id)


def _refuse_keys(caller: Caller) -> None:
    if caller.key_prefix:
        raise ForbiddenError("An API key may not make an admin. Sign in with a password or single sign-on.")
