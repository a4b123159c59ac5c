"""From the text of a specification to plain values, within limits."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from citewell.core.errors import InvalidInputError, TooLargeError
from citewell.core.text import storable

MAX_DEPTH = 100
MAX_VALUES = 2_000_000

_TOO_DEEP = f"The specification is nested more than {MAX_DEPTH} levels deep. Flatten it with $ref."
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})")
_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]{0,30})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")


def parse_document(text: str) -> Any:
    text = storable(text).removeprefix("\ufeff")
    if text.lstrip().startswith("<"):
        raise InvalidInputError("That is a web page. Give the JSON or YAML file behind it, often at /openapi.json.")
    try:
        if text.lstrip().startswith(("{", "[")):
            return json.loads(text, strict=False)
        return _from_yaml(text)
    except RecursionError:
        raise TooLargeError(_TOO_DEEP) from None
    except ValueError as error:
        raise InvalidInputError(f"The specification is not valid JSON: {error}. Correct it.") from None
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<unicode string>",', "at").split())
        advice = "Indent with spaces, not tabs" if "\n\t" in text else "Correct it"
        raise InvalidInputError(f"The specification is not valid YAML: {cause[:300]}. {advice}.") from None


@dataclass
class _Open:
    anchor: str | None
    values_before: int
    items: list[Any] = field(default_factory=list)


def _from_yaml(text: str) -> Any:
    """Built from events, since PyYAML's loaders have no limits and read YAML 1.1, where NO is false and 1:30 is 90."""
    stack, values = [_Open(None, 0)], 0
    anchors: dict[str | None, tuple[Any, int]] = {}
    for event in yaml.parse(text, yaml.CSafeLoader):
        value: Any
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Open(event.anchor, values))
            if len(stack) > MAX_DEPTH:
                raise TooLargeError(_TOO_DEEP)
            continue
        if isinstance(event, yaml.ScalarEvent):
            value, values = _scalar(event.value) if event.implicit[0] else event.value, values + 1
            anchors[event.anchor] = value, 1
        elif isinstance(event, yaml.CollectionEndEvent):
            closed, values = stack.pop(), values + 1
            value = _mapping(closed.items) if isinstance(event, yaml.MappingEndEvent) else closed.items
            anchors[closed.anchor] = value, values - closed.values_before
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise InvalidInputError(f"The YAML alias *{event.anchor} names nothing that ends before it. Use $ref.")
            value, size = anchors[event.anchor]
            values += size
        else:
            continue
        if values > MAX_VALUES:
            raise TooLargeError(f"With its aliases written out, the YAML has over {MAX_VALUES:,} values. Split it.")
        stack[-1].items.append(value)
    return next(iter(stack[0].items), None)


def _scalar(text: str) -> Any:
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    return int(text) if _INTEGER.fullmatch(text) else float(text) if _NUMBER.fullmatch(text) else text


def _mapping(items: list[Any]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if key == "<<":
            for merged in value if isinstance(value, list) else [value]:
                mapping = merged | mapping if isinstance(merged, dict) else mapping
        elif not isinstance(key, dict | list):
            mapping[key if isinstance(key, str) else json.dumps(key)] = value
    return mapping
