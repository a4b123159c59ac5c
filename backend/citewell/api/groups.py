"""Groups and their members."""

from typing import Annotated
from uuid import UUID

from litestar import Controller, delete, get, patch, post
from litestar.params import FromPath, FromQuery, JSONBody
from msgspec import Meta

from citewell.accounts.groups import GroupInfo
from citewell.api.access import ADMINS, EDITORS
from citewell.api.dependencies import TheBackend, TheWindow
from citewell.core.shapes import Page, Shape


class GroupName(Shape, frozen=True):
    name: str


class NewMembers(Shape, frozen=True):
    user_ids: Annotated[list[UUID], Meta(max_length=10_000)]


class GroupController(Controller):
    path = "/admin/groups"
    tags = ("Users",)
    opt = ADMINS

    @get(opt=EDITORS, operation_id="listGroups")
    async def page(
        self, backend: TheBackend, window: TheWindow, search: FromQuery[str | None] = None
    ) -> Page[GroupInfo]:
        """Editors need the names to narrow a document."""
        return await backend.groups.page(window, search=search)

    @post(operation_id="createGroup")
    async def create(self, backend: TheBackend, data: JSONBody[GroupName]) -> GroupInfo:
        return await backend.groups.create(data.name)

    @patch("/{id:uuid}", operation_id="renameGroup")
    async def rename(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[GroupName]) -> GroupInfo:
        return await backend.groups.rename(id, data.name)

    @delete("/{id:uuid}", operation_id="deleteGroup")
    async def remove(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        """Its members lose what it gave them, and nobody gains anything."""
        await backend.groups.delete(id)

    @post("/{id:uuid}/members", status_code=200, operation_id="addMembers")
    async def add_members(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[NewMembers]) -> GroupInfo:
        return await backend.groups.add_members(id, data.user_ids)

    @delete("/{id:uuid}/members/{user:uuid}", operation_id="removeMember")
    async def remove_member(self, backend: TheBackend, id: FromPath[UUID], user: FromPath[UUID]) -> None:
        await backend.groups.remove_member(id, user)
