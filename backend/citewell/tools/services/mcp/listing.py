"""From the tools that an MCP server lists to operations that a model can be given."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from citewell.core.errors import InvalidInputError
from citewell.core.text import storable
from citewell.tools.names import free_name
from citewell.tools.services.service import Discovery, Operation, Skipped

_MAX_DESCRIPTION_LENGTH = 4000
_MAX_SCHEMA_LENGTH = 100_000
_MAX_DEPTH = 40
_SHOWN_LENGTH = 200


def discovery_of(listed: Sequence[Any], *, source: str = "") -> Discovery:
    """`listed` is as the server sent it. Each name begins with the source's."""
    operations: dict[str, Operation] = {}
    skipped, seen = [], set()
    for tool in listed:
        name = tool.get("name") if isinstance(tool, dict) else None
        try:
            if not isinstance(name, str) or not name.strip() or name != storable(name):
                raise InvalidInputError("It has no usable name.")
            if name in seen:
                raise InvalidInputError("An earlier tool of this server has the same name.")
            seen.add(name)
            operation = _operation(tool, free_name(source, name, operations))
            operations[operation.name] = operation
        except InvalidInputError as error:
            skipped.append(Skipped(_shown(name or "(unnamed)"), str(error)))
    return Discovery(list(operations.values()), skipped)


def _operation(tool: dict[str, Any], name: str) -> Operation:
    hints = tool.get("annotations")
    # The server's word may raise the risk. Only an admin lowers it.
    destroys = isinstance(hints, dict) and hints.get("destructiveHint") is True and not hints.get("readOnlyHint")
    description = storable(str(tool.get("description") or tool.get("title") or tool["name"]))
    return Operation(
        name,
        description.strip()[:_MAX_DESCRIPTION_LENGTH],
        _parameters(tool.get("inputSchema")),
        "high" if destroys else "medium",
        {"name": tool["name"]},
    )


def _parameters(given: object) -> dict[str, Any]:
    if not isinstance(given, dict) or given.get("type", "object") != "object":
        raise InvalidInputError("Its input schema does not describe an object.")
    schema = {"type": "object", "properties": {}} | {key: given[key] for key in given if key not in {"$schema", "$id"}}
    parts = list(_parts(schema, _MAX_DEPTH))
    if len(json.dumps(schema)) > _MAX_SCHEMA_LENGTH:
        raise InvalidInputError(f"Its input schema is longer than {_MAX_SCHEMA_LENGTH:,} characters.")
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise InvalidInputError(f"Its input schema is not valid: {_shown(error.message)}.") from error
    references = [part[key] for part in parts for key in ("$ref", "$dynamicRef") if isinstance(part.get(key), str)]
    if references and any(isinstance(part.get("$id"), str) for part in parts):
        raise InvalidInputError("Its input schema holds other schemas with an `$id` of their own.")
    resolver = Registry[Any]().resolver_with_root(DRAFT202012.create_resource(schema))
    for reference in references:
        try:
            resolver.lookup(reference)
        except (Unresolvable, ValueError, TypeError) as error:
            raise InvalidInputError(
                f"Its input schema refers to {_shown(reference)}, which is not part of it. Nothing is fetched."
            ) from error
    return schema


def _parts(value: object, depth: int) -> Iterator[dict[str, Any]]:
    """Every object, also under unknown keywords, since a reference can point there."""
    if depth < 0:
        raise InvalidInputError(f"Its input schema is nested more than {_MAX_DEPTH} levels deep.")
    if isinstance(value, str) and value != storable(value):
        raise InvalidInputError("Its input schema holds characters that cannot be stored.")
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _parts(inner, depth - 1)


def _shown(value: object) -> str:
    return storable(str(value)[:_SHOWN_LENGTH])
