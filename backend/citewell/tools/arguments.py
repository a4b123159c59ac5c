"""A call's arguments: read, checked against the tool's schema, and written out for whoever must agree to them."""

import json
from typing import Any, NoReturn

import regex
from jsonschema.exceptions import best_match

from citewell.core.errors import InvalidInputError
from citewell.core.schemas import validator_of
from citewell.models.chat import ToolCall

_MAX_LENGTH = 100_000
# They would hide or reorder text before the eyes of an approver.
_UNSEEN = regex.compile(r"[\p{Cf}\p{Cs}\p{Zl}\p{Zp}]")


def arguments_of(call: ToolCall) -> dict[str, Any]:
    if len(call.arguments) > _MAX_LENGTH:
        raise InvalidInputError(f"The arguments are longer than {_MAX_LENGTH:,} characters. Shorten them.")
    try:
        arguments = json.loads(call.arguments.strip() or "{}", parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise InvalidInputError("The arguments are not valid JSON. Give one JSON object.") from error
    if not isinstance(arguments, dict):
        raise InvalidInputError("The arguments must be one JSON object.")
    return arguments


def check_arguments(arguments: dict[str, Any], schema: dict[str, Any]) -> None:
    if error := best_match(validator_of(schema).iter_errors(arguments)):
        raise InvalidInputError(f"The arguments do not fit the schema at {error.json_path}: {error.message}")


def outline(schema: dict[str, Any]) -> dict[str, Any]:
    """The part of a client's schema that is safe to apply. Its patterns and references could take any time."""
    properties = schema.get("properties", {})
    if isinstance(properties, dict):
        properties = {
            name: {key: each[key] for key in ("type", "enum") if key in each} if isinstance(each, dict) else each
            for name, each in properties.items()
        }
    return {"required": schema.get("required", []), "properties": properties}


def written(arguments: dict[str, Any]) -> str:
    return _UNSEEN.sub(lambda match: json.dumps(match[0])[1:-1], json.dumps(arguments, ensure_ascii=False))


def identity(call: ToolCall) -> tuple[str, str]:
    """The same for two calls that give one tool the same arguments."""
    try:
        return call.name, json.dumps(arguments_of(call), sort_keys=True, ensure_ascii=False)
    except InvalidInputError:
        return call.name, call.arguments


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
