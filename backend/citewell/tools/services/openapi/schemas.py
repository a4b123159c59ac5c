"""From a specification's schemas to JSON schemas that stand alone, are valid, and are small enough for a prompt."""

import json
import math
from contextlib import suppress
from typing import Any

from citewell.core.errors import InvalidInputError, TooLargeError
from citewell.core.text import storable
from citewell.tools.services.openapi.references import as_flag, as_list, as_map, as_text, target_of

MAX_SIZE = 400
"""Schemas within one schema. Past it, the deepest levels are left open."""
MAX_WORK = 1_000_000

_DEPTHS = (12, 6, 4, 3, 2, 1)
_MAX_CHAIN = 40
_MAX_VALUES_LENGTH = 10_000
_DESCRIBED_LENGTH = 400
_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems")
_BOUNDS = {"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}
Schema = dict[str, Any]


class _TooBigError(Exception):
    pass


class Schemas:
    """What is left out only loosens a schema: the service checks its input itself."""

    def __init__(self, root: dict[str, Any]) -> None:
        self._root = root
        self._room = 0
        self._work = 0

    def standalone(self, schema: Any) -> Schema:
        for depth in _DEPTHS:
            self._room = MAX_SIZE if depth > 1 else MAX_SIZE * 5
            with suppress(_TooBigError):
                return _writable(self._convert(schema, depth, ()))
        raise InvalidInputError(f"One of its schemas has more than {MAX_SIZE * 5:,} parts.")

    def _spend(self) -> None:
        self._room -= 1
        self._work += 1
        if self._work > MAX_WORK:
            raise TooLargeError(f"The specification's schemas unfold to more than {MAX_WORK:,} parts. Split it.")
        if self._room < 0:
            raise _TooBigError

    def _convert(self, node: Any, depth: int, within: tuple[int, ...]) -> Schema:
        self._spend()
        node = as_map(node)
        if id(node) in within or len(within) > _MAX_CHAIN:
            return _cut(node)
        within = (*within, id(node))
        schema = _own_keywords(node) | self._children(node, depth, within)
        parts = [target_of(node["$ref"], self._root)] if isinstance(node.get("$ref"), str) else []
        for part in [*parts, *as_list(node.get("allOf"))]:
            schema = _merged(schema, self._convert(part, depth, within))
        # As oneOf, a value would fail for fitting two choices that were loosened.
        if choices := as_list(node.get("oneOf")) or as_list(node.get("anyOf")):
            converted = [self._convert(choice, depth, within) for choice in choices]
            schema = _merged(schema, converted[0] if len(converted) == 1 else {"anyOf": converted})
        if as_flag(node.get("nullable")) or as_flag(node.get("x-nullable")):
            schema = _or_null(schema)
        return schema

    def _children(self, node: Schema, depth: int, within: tuple[int, ...]) -> Schema:
        schema: Schema = {}
        if "array" in _types(node):
            schema["items"] = self._convert(node.get("items"), depth - 1, within) if depth > 0 else {}
        if depth <= 0:
            return schema
        if properties := as_map(node.get("properties")):
            schema["properties"] = {
                as_text(name, 200): self._convert(each, depth - 1, within) for name, each in properties.items()
            }
        if required := as_list(node.get("required"))[: MAX_SIZE * 5]:
            schema["required"] = list(dict.fromkeys(as_text(name, 200) for name in required))
        if further := node.get("additionalProperties"):
            schema["additionalProperties"] = self._convert(further, depth - 1, within)
        return schema


def _writable(schema: Schema) -> Schema:
    """Without what only the service sets. It comes last, as one part of an allOf may require what another marks."""
    schema = {key: value for key, value in schema.items() if key != "readOnly"}
    hidden = {name for name, each in schema.get("properties", {}).items() if each.get("readOnly")}
    if "properties" in schema:
        schema["properties"] = {
            name: _writable(each) for name, each in schema["properties"].items() if name not in hidden
        }
    if "required" in schema:
        schema["required"] = [name for name in schema["required"] if name not in hidden]
    if "anyOf" in schema:
        schema["anyOf"] = [_writable(choice) for choice in schema["anyOf"]]
    return schema | {key: _writable(schema[key]) for key in ("items", "additionalProperties") if key in schema}


def _types(node: Schema) -> list[str]:
    named = [as_text(name).lower() for name in as_list(node.get("type"))[:10] or [node.get("type")]]
    if known := [name for name in _TYPES if name in named or (name == "string" and "file" in named)]:
        return known
    return ["object"] if "properties" in node else ["array"] if "items" in node else []


def _own_keywords(node: Schema) -> Schema:
    schema: Schema = {}
    if types := _types(node):
        schema["type"] = types[0] if len(types) == 1 else types
    described = as_text(node.get("description"), _DESCRIBED_LENGTH)
    # Told, not enforced: a stranger's pattern is in another dialect, and can take any time to match.
    if pattern := as_text(node.get("pattern"), 200):
        described = f"{described} Pattern: {pattern}".strip()
    if described:
        schema["description"] = described
    if format_name := "binary" if node.get("type") == "file" else as_text(node.get("format"), 50):
        schema["format"] = format_name
    if choices := _values([node["const"]] if "const" in node else as_list(node.get("enum")), types):
        schema["enum"] = choices
    if default := _values([node["default"]] if node.get("default") is not None else [], types):
        schema["default"] = default[0]
    if as_flag(node.get("readOnly")):
        schema["readOnly"] = True
    schema |= {key: node[key] for key in _COUNTS if type(node.get(key)) is int and node[key] >= 0}
    for inclusive, exclusive in _BOUNDS.items():
        if _is_number(node.get(inclusive)):
            schema[exclusive if node.get(exclusive) is True else inclusive] = node[inclusive]
        if _is_number(node.get(exclusive)):
            schema[exclusive] = node[exclusive]
    return schema


def _cut(node: Schema) -> Schema:
    """In place of a schema within itself."""
    schema = {"description": "Of the same form as what holds it."} | _own_keywords(node)
    if "array" in _types(node):
        return schema | {"items": {}}
    return {"type": "object"} | schema if "allOf" in node else schema


def _is_number(value: Any) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))


def _values(values: list[Any], types: list[str]) -> list[Any]:
    """None at all, if one of them cannot be shown or contradicts the type."""
    if not values or len(values) > _MAX_VALUES_LENGTH // 10:
        return []
    if types == ["string"]:
        values = [json.dumps(value) if isinstance(value, int | float) else value for value in values]
    length = 0
    for value in values:
        if not (value is None or isinstance(value, str | bool) or _is_number(value)):
            return []
        if value is not None and types and not any(type(value) in _TYPES[name] for name in types):
            return []
        length += len(str(value))
    if length > _MAX_VALUES_LENGTH:
        return []
    return [storable(value) if isinstance(value, str) else value for value in values]


def _merged(first: Schema, second: Schema) -> Schema:
    merged = second | first
    if "properties" in first and "properties" in second:
        ours, theirs = first["properties"], second["properties"]
        merged["properties"] = (
            ours | theirs | {name: _merged(ours[name], theirs[name]) for name in ours if name in theirs}
        )
    if "required" in first and "required" in second:
        merged["required"] = list(dict.fromkeys(first["required"] + second["required"]))
    return merged


def _or_null(schema: Schema) -> Schema:
    schema = dict(schema)
    if "type" in schema and "null" not in (types := _types(schema)):
        schema["type"] = [*types, "null"]
    if "enum" in schema and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    if "anyOf" in schema:
        schema["anyOf"] = [*schema["anyOf"], {"type": "null"}]
    return schema
