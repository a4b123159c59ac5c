"""The source that a collection follows."""

from uuid import UUID

from litestar import Controller, delete, get, post, put
from litestar.params import FromPath, JSONBody

from citewell.api.access import ADMINS
from citewell.api.dependencies import TheBackend
from citewell.sync.sources import SourceChoice, SyncState


class SyncController(Controller):
    path = "/admin/knowledge/collections/{id:uuid}/sync"
    tags = ("Knowledge",)
    opt = ADMINS

    @get(operation_id="getSync")
    async def sync_state(self, backend: TheBackend, id: FromPath[UUID]) -> SyncState:
        return await backend.sources.state(id)

    @put(operation_id="followSource")
    async def follow(self, backend: TheBackend, id: FromPath[UUID], data: JSONBody[SourceChoice]) -> SyncState:
        """The first sync starts at once."""
        await backend.sources.follow(id, data)
        return await backend.sources.state(id)

    @post(status_code=202, operation_id="syncNow")
    async def sync_now(self, backend: TheBackend, id: FromPath[UUID]) -> SyncState:
        await backend.sources.sync_now(id)
        return await backend.sources.state(id)

    @delete(operation_id="unfollowSource")
    async def unfollow(self, backend: TheBackend, id: FromPath[UUID]) -> None:
        """The documents stay."""
        await backend.sources.unfollow(id)
