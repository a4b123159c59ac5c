"""From YAML to plain values, within limits.

Built from events, since PyYAML's loaders have no limits and read YAML 1.1, where NO is false and 1:30 is 90.
"""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import yaml

from citewell.core.errors import InvalidInputError, TooLargeError

_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})")
_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]{0,30})(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_MERGE = object()


def scalar(text: str) -> Any:
    """What a text without quotes stands for."""
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _NUMBER.fullmatch(text) and math.isfinite(float(text)) else text


@dataclass
class _Open:
    anchor: str | None = None
    values_before: int = 0
    is_mapping: bool = False
    items: list[Any] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)


def read_yaml(
    source: str | bytes,
    *,
    max_depth: int,
    max_values: int,
    unquoted: Callable[[str], Any] = scalar,
    refuses_repeats: bool = False,
) -> list[Any]:
    """Its documents. Raises YAMLError, and RecursionError past the depth as the JSON decoder does."""
    stack, values = [_Open()], 0
    anchors: dict[str | None, tuple[Any, int]] = {}
    for event in yaml.parse(source, yaml.CSafeLoader):
        value: Any
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Open(event.anchor, values, isinstance(event, yaml.MappingStartEvent)))
            if len(stack) > max_depth:
                raise RecursionError
            continue
        if isinstance(event, yaml.ScalarEvent):
            value, values = unquoted(event.value) if event.implicit[0] else event.value, values + 1
            anchors[event.anchor] = value, 1
            if stack[-1].is_mapping and len(stack[-1].items) % 2 == 0:
                if refuses_repeats and event.value in stack[-1].keys:
                    line = event.start_mark.line + 1 if event.start_mark else "?"
                    raise InvalidInputError(f"Line {line} gives “{event.value[:100]}” a second time. Keep one.")
                stack[-1].keys.add(event.value)
                value = _MERGE if event.implicit[0] and event.value == "<<" else value
        elif isinstance(event, yaml.CollectionEndEvent):
            closed, values = stack.pop(), values + 1
            value = _mapping(closed.items) if closed.is_mapping else closed.items
            anchors[closed.anchor] = value, values - closed.values_before
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise InvalidInputError(f"The YAML alias *{event.anchor} names nothing that ends before it. Remove it.")
            value, size = anchors[event.anchor]
            values += size
        else:
            continue
        if values > max_values:
            raise TooLargeError(f"With its aliases written out, the YAML has over {max_values:,} values. Split it.")
        stack[-1].items.append(value)
    return stack[0].items


def _mapping(items: list[Any]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if key is _MERGE:
            for merged in value if isinstance(value, list) else [value]:
                mapping = merged | mapping if isinstance(merged, dict) else mapping
        elif not isinstance(key, dict | list):
            mapping[key if isinstance(key, str) else json.dumps(key)] = value
    return mapping
