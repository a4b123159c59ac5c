"""An HTTP tool as an admin defines it by hand."""

import json
import re
from collections import Counter
from typing import Annotated, Any, Literal

import msgspec
from jsonschema import Draft202012Validator, SchemaError
from msgspec import Meta

from citewell.core.errors import InvalidInputError
from citewell.core.shapes import Shape
from citewell.core.text import typed
from citewell.core.waiting import Risk
from citewell.tools.outbound import check_header
from citewell.tools.services.http_arguments import Arguments
from citewell.tools.services.http_binding import PATH_VARIABLE, Binding, Method, Place, Slot, default_risk
from citewell.tools.services.http_request import check_path
from citewell.tools.services.openapi.references import target_of
from citewell.tools.services.service import Operation

_NAME = re.compile(r"[A-Za-z_][\w-]{0,63}", re.ASCII)
_MAX_SCHEMA_LENGTH = 50_000
_MAX_SCHEMA_DEPTH = 40


class HttpParameter(Shape, frozen=True):
    name: str
    type: Literal["string", "integer", "number", "boolean", "array"] = "string"
    """An array is a list of texts."""
    description: str = ""
    required: bool = False
    place: Place | None = None
    """Left out: the path if it names it, else the body of a POST, PUT or PATCH, else the query."""


class HttpDefinition(Shape, frozen=True):
    name: str
    description: str
    method: Method = "GET"
    path: str = ""
    """Below the service's address, such as /orders/{id}. It may end in a fixed query."""
    parameters: Annotated[list[HttpParameter], Meta(max_length=200)] = msgspec.field(default_factory=list)
    schema: dict[str, Any] | None = None
    """A JSON schema of an object, whose properties are further parameters."""
    body: Literal["json", "form", "multipart"] = "json"
    risk: Risk | None = None
    """Left out, it follows from the method."""


def operation_of(definition: HttpDefinition) -> Operation:
    name, path = definition.name.strip(), definition.path.strip()
    if not _NAME.fullmatch(name):
        raise InvalidInputError("A tool's name has up to 64 letters, digits, _ and -, and begins with a letter.")
    description = typed(definition.description, what="description", max_length=2000)
    check_path(path)
    schema = _object_schema(definition.schema)
    described = schema.get("properties", {})
    listed = [(typed(each.name, what="parameter's name", max_length=100), each) for each in definition.parameters]
    named = Counter([*described, *(key for key, _ in listed)])
    if twice := [key for key, count in named.items() if count > 1]:
        raise InvalidInputError(f"There are two parameters named {twice[0]}. Remove or rename one.")
    in_path = dict.fromkeys(PATH_VARIABLE.findall(path))
    listed += [(key, HttpParameter(key)) for key in in_path if key not in named]
    # The schema's own names stay, because its other keywords may refer to them.
    arguments = Arguments(
        dict(described),
        [key for key in described if key in in_path or key in schema.get("required", [])],
        [Slot(key, _place(key, None, definition.method, in_path=key in in_path), key) for key in described],
    )
    for key, parameter in listed:
        place = _place(key, parameter.place, definition.method, in_path=key in in_path)
        required = parameter.required or place == "path"
        arguments.add(place, key, _schema_of(parameter), required=required, style="form", explode=True)
    has_body = any(slot.place == "body" for slot in arguments.slots)
    body = definition.body if has_body else None
    binding = Binding(definition.method, path, arguments.slots, body, body_required=has_body)
    risk = definition.risk or default_risk(definition.method)
    return Operation(name, description, schema | arguments.schema(), risk, msgspec.to_builtins(binding))


def _schema_of(parameter: HttpParameter) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": parameter.type}
    if parameter.type == "array":
        schema["items"] = {"type": "string"}
    if parameter.description.strip():
        schema["description"] = typed(parameter.description, what="parameter's description", max_length=1000)
    return schema


def _object_schema(given: dict[str, Any] | None) -> dict[str, Any]:
    if not given:
        return {}
    schema = {key: value for key, value in given.items() if key not in {"$id", "$schema"}}
    _check_parts(schema, schema, 0)
    if len(json.dumps(schema)) > _MAX_SCHEMA_LENGTH:
        raise InvalidInputError(f"The schema is longer than {_MAX_SCHEMA_LENGTH:,} characters. Shorten it.")
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise InvalidInputError(f"The schema is not valid at {error.json_path}: {error.message[:300]}.") from None
    if schema.get("type", "object") != "object" or "properties" not in schema:
        raise InvalidInputError('The schema must describe an object, like {"type": "object", "properties": {…}}.')
    if unknown := [name for name in schema.get("required", []) if name not in schema["properties"]]:
        raise InvalidInputError(f"The schema requires {unknown[0]}, which is not among its properties. Add it.")
    return schema


def _check_parts(node: Any, schema: dict[str, Any], depth: int) -> None:
    if depth > _MAX_SCHEMA_DEPTH:
        raise InvalidInputError(f"The schema is nested more than {_MAX_SCHEMA_DEPTH} levels deep. Flatten it.")
    if isinstance(node, dict):
        # The validator would fetch a reference to another file.
        for keyword in ("$ref", "$dynamicRef"):
            if isinstance(reference := node.get(keyword), str):
                target_of(reference, schema)
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else []:
        _check_parts(child, schema, depth + 1)


def _place(name: str, place: Place | None, method: Method, *, in_path: bool) -> Place:
    place = place or ("path" if in_path else "body" if method in {"POST", "PUT", "PATCH"} else "query")
    if in_path and place != "path":
        raise InvalidInputError(f"The path names {{{name}}}, so that parameter cannot go in the {place}.")
    if place == "path" and not in_path:
        raise InvalidInputError(f"The parameter {name} goes in the path. Put {{{name}}} there.")
    if place == "body" and method in {"GET", "HEAD"}:
        raise InvalidInputError(f"A {method} request has no body. Put the parameter {name} in the query.")
    if place in {"header", "cookie"}:
        check_header(name, "")
    return place
