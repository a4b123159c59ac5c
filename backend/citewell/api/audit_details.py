"""What the audit log may repeat of a request's body. A field that is not named here counts as a secret."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from uuid import UUID

Fields = Mapping[str, object]

_HARMLESS = {
    *("name", "username", "nickname", "language", "role", "group", "groups", "members", "edits", "scopes"),
    *("collection", "collections", "visibility", "ids", "userIds", "documentId", "dateOrder", "decimalMark"),
    *("provider", "model", "allowedTables", "allowedColumns", "deniedColumns"),
    *("risk", "names", "operations", "method"),
    *("origins", "dataSources", "tools", "serviceGroup", "toolName"),
}
_ADDRESSES = {"baseUrl", "location", "issuer"}
"""Harmless once they have been accepted, and up to any query."""
_WITHHELD = "(not recorded)"
_MOST_FIELDS = 30
_MOST_ITEMS = 100
_LONGEST_VALUE = 300


def is_harmless(sent: Fields) -> bool:
    """Whether an error about this body, which may quote it, can be kept."""
    return sent.keys() <= _HARMLESS


def ids_in(sent: Fields) -> list[UUID]:
    values = [item for key in sent.keys() & _HARMLESS for item in _items(sent[key])]
    return [found for value in values if (found := as_id(value))]


def as_id(value: object) -> UUID | None:
    with suppress(ValueError):
        return UUID(str(value))
    return None


def accepted_fields(sent: Fields, names: Mapping[UUID, str]) -> dict[str, object]:
    return {key[:50]: _told(key, value, names) for key, value in islice(sent.items(), _MOST_FIELDS)}


def _told(key: str, value: object, names: Mapping[UUID, str]) -> object:
    if value is None or isinstance(value, int | float):
        return value
    if key in _ADDRESSES:
        return str(value).partition("?")[0][:_LONGEST_VALUE]
    if key not in _HARMLESS:
        return _WITHHELD
    told = [
        names.get(found, str(found)) if (found := as_id(item)) else str(item)[:_LONGEST_VALUE] for item in _items(value)
    ]
    if not isinstance(value, list):
        return told[0]
    return [*told, f"(and {len(value) - len(told)} more)"] if len(value) > len(told) else told


def _items(value: object) -> list[object]:
    return value[:_MOST_ITEMS] if isinstance(value, list) else [value]
