"""Managing collections."""

from typing import Annotated
from uuid import UUID

from litestar import Controller, delete, get, patch, post
from litestar.params import FromPath, JSONBody
from msgspec import Meta

from citewell.api.access import ADMINS, EDITORS
from citewell.api.dependencies import TheBackend, TheCaller, TheWindow
from citewell.core.shapes import Page, Shape
from citewell.db.knowledge_tables import Visibility
from citewell.knowledge.collections import CollectionInfo

GroupNames = Annotated[list[str], Meta(max_length=1000)]


class NewCollection(Shape, frozen=True):
    name: str
    visibility: Visibility = "private"
    groups: GroupNames | None = None
    """Who reads it. Only a private collection has any."""


class CollectionChange(Shape, frozen=True):
    name: str | None = None
    visibility: Visibility | None = None
    groups: GroupNames | None = None


class CollectionController(Controller):
    path = "/admin/knowledge/collections"
    tags = ("Knowledge",)
    opt = ADMINS

    @get(opt=EDITORS, operation_id="listCollections")
    async def page(self, backend: TheBackend, caller: TheCaller, window: TheWindow) -> Page[CollectionInfo]:
        return await backend.collections.page(caller.scope.managed(), window)

    @post(operation_id="createCollection")
    async def create(self, backend: TheBackend, data: JSONBody[NewCollection]) -> CollectionInfo:
        return await backend.collections.create(data.name, data.visibility, data.groups or ())

    @patch("/{id:uuid}", operation_id="changeCollection")
    async def change(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[CollectionChange]) -> CollectionInfo:
        return await backend.collections.change(id, name=data.name, visibility=data.visibility, groups=data.groups)

    @delete("/{id:uuid}", operation_id="deleteCollection")
    async def remove(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        """Its documents go with it."""
        await backend.collections.delete(id)
