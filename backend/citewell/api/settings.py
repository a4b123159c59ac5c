"""The settings that hold at once on every replica."""

from typing import Any

from litestar import Controller, get, patch
from litestar.params import JSONBody

from citewell.api.access import ADMINS
from citewell.api.ai import list_reranker
from citewell.api.dependencies import TheBackend
from citewell.core.settings import Settings


class SettingsController(Controller):
    path = "/admin/settings"
    tags = ("Settings",)
    opt = ADMINS

    @get(operation_id="getSettings")
    async def read(self, backend: TheBackend) -> Settings:
        return await backend.settings.read()

    @patch(operation_id="changeSettings")
    async def change(self, backend: TheBackend, data: JSONBody[dict[str, Any]]) -> Settings:
        """All of the changes or none. `null` returns a setting to its default."""
        return await list_reranker(backend, await backend.settings.change(data))
