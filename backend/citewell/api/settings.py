"""The settings that hold at once on every replica."""

from typing import Any, Literal

import msgspec
from litestar import Controller, get, patch, post
from litestar.params import JSONBody

from citewell.api.access import ADMINS, AnyRequest
from citewell.api.ai import list_reranker
from citewell.api.audit_notes import audit_note
from citewell.api.backend import Backend
from citewell.api.dependencies import TheBackend
from citewell.core.setting_groups import GROUPS, SettingGroup, SettingInfo, describe_settings
from citewell.core.settings import Settings
from citewell.core.shapes import Page, Shape


class SettingsReset(Shape, frozen=True, forbid_unknown_fields=True):
    group: SettingGroup | Literal["all"]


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

    @post("/reset", status_code=200, operation_id="resetSettings")
    async def reset(self, backend: TheBackend, request: AnyRequest, data: JSONBody[SettingsReset]) -> Settings:
        changes = {key: None for group, keys in GROUPS.items() if data.group in {group, "all"} for key in keys}
        return await _change(backend, request, changes)

    @patch(operation_id="changeSettings")
    async def change(self, backend: TheBackend, request: AnyRequest, data: JSONBody[dict[str, Any]]) -> Settings:
        """All of the changes or none. `null` returns a setting to its default."""
        return await _change(backend, request, data)


async def _change(backend: Backend, request: AnyRequest, changes: dict[str, Any]) -> Settings:
    note, old = audit_note(request), msgspec.to_builtins(await backend.settings.read())
    note.target = ", ".join(key for key in old if key in changes)
    settings = await list_reranker(backend, await backend.settings.change(changes))
    new = msgspec.to_builtins(settings)
    changed = {key: {"old": _told(old[key]), "new": _told(new[key])} for key in changes if old[key] != new[key]}
    note.target, note.detail = ", ".join(changed), {"changes": changed}
    return settings


def _told(value: object) -> object:
    """A blocked pattern may spell out the very thing that must not be seen."""
    return f"({len(value)} in the list)" if isinstance(value, list | dict) else value
