"""What a form needs to know of each setting: its kind, its default and its limits."""

from typing import Any, Literal

import msgspec
from msgspec import inspect

from citewell.core.settings import Settings
from citewell.core.shapes import Shape

SettingKind = Literal["boolean", "integer", "number", "text", "list", "map"]

_LIMITS = ("ge", "le", "max_length")
_KINDS: dict[type[inspect.Type], SettingKind] = {
    inspect.BoolType: "boolean",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.StrType: "text",
    inspect.ListType: "list",
    inspect.DictType: "map",
}


class SettingInfo(Shape, frozen=True):
    key: str
    kind: SettingKind
    default: Any
    minimum: float | None
    maximum: float | None
    max_length: int | None
    """Characters of a text, or entries of a list or a map."""


def describe_settings() -> list[SettingInfo]:
    defaults = msgspec.to_builtins(Settings())
    types = {field.encode_name: inspect.type_info(field.type) for field in msgspec.structs.fields(Settings)}
    return [
        SettingInfo(key, _KINDS[type(info)], defaults[key], *(getattr(info, limit, None) for limit in _LIMITS))
        for key, info in types.items()
    ]
