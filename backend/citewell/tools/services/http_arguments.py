"""Naming an HTTP tool's arguments, which come from several places and may clash."""

import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from citewell.tools.services.http_binding import Place, Slot

_NAME_LENGTH = 64


def safe_name(text: str) -> str:
    """As model providers accept it for a tool or an argument."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    name = re.sub(r"[^\w-]+", "_", plain).strip("_-")
    return (f"_{name}" if name[:1].isdigit() else name)[:_NAME_LENGTH]


def unused(name: str, taken: Container[str]) -> str:
    numbered = (f"{name[: _NAME_LENGTH - len(str(number)) - 1]}_{number}" for number in count(2))
    return name if name not in taken else next(each for each in numbered if each not in taken)


@dataclass
class Arguments:
    properties: dict[str, dict[str, Any]] = field(default_factory=dict)
    required: list[str] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)

    def add(
        self, place: Place, name: str, schema: dict[str, Any], *, required: bool, style: str, explode: bool
    ) -> None:
        argument = safe_name(name) or place
        if argument in self.properties:
            argument = unused(safe_name(f"{place}_{argument}"), self.properties)
        if not name.isascii():
            schema = schema | {"description": f"{name}. {schema.get('description', '')}".strip()}
        self.properties[argument] = schema
        self.slots.append(Slot(argument, place, name, style, explode))
        if required:
            self.required.append(argument)

    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": self.properties,
            "required": self.required,
            "additionalProperties": False,
        }
