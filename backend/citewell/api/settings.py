"""The settings that hold at once on every replica."""

from typing import Any

import msgspec
from litestar import Controller, get, patch
from litestar.params import JSONBody

from citewell.api.access import ADMINS, AnyRequest
from citewell.api.ai import list_reranker
from citewell.api.audit_notes import audit_note
from citewell.api.dependencies import TheBackend
from citewell.core.setting_fields import SettingInfo, describe_settings
from citewell.core.settings import Settings
from citewell.core.shapes import Page


class SettingsController(Controller):
    path = "/admin/settings"
    tags = ("Settings",)
    opt = ADMINS

    @get(operation_id="getSettings")
    async def read(self, backend: TheBackend) -> Settings:
        return await backend.settings.read()

    @get("/fields", operation_id="describeSettings")
    async def describe(self) -> Page[SettingInfo]:
        fields = describe_settings()
        return Page(fields, len(fields))

    @patch(operation_id="changeSettings")
    async def change(self, backend: TheBackend, request: AnyRequest, data: JSONBody[dict[str, Any]]) -> Settings:
        """All of the changes or none. `null` returns a setting to its default."""
        note, old = audit_note(request), msgspec.to_builtins(await backend.settings.read())
        note.target = ", ".join(key for key in old if key in data)
        settings = await list_reranker(backend, await backend.settings.change(data))
        new = msgspec.to_builtins(settings)
        changed = {key: {"old": _told(old[key]), "new": _told(new[key])} for key in data if old[key] != new[key]}
        note.target, note.detail = ", ".join(changed), {"changes": changed}
        return settings


def _told(value: object) -> object:
    """A blocked pattern may spell out the very thing that must not be seen."""
    return f"({len(value)} in the list)" if isinstance(value, list | dict) else value
