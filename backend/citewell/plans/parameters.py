"""A plan's parameters and a form's fields: their JSON schema, and reading what people and programs give for them."""

import json
import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from dateutil import parser as date_parser

from citewell.core.errors import InvalidFieldsError
from citewell.core.text import storable
from citewell.plans.definition import Parameter, ParameterType

MAX_TEXT = 100_000
MAX_ITEMS = 1000

_LARGEST = 2**53
"""Past it, a browser would round a whole number."""
_BOOLEANS = dict.fromkeys(("true", "yes", "y", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "off", "0"), False
)
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_GROUPED_NUMBER = re.compile(r"([-+]?[1-9][0-9]{0,2}([,. '’])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_COMMA_NUMBER = re.compile(r"[-+]?[0-9]+,[0-9]+")
_TWO_WAY_NUMBER = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_YEAR_FIRST = re.compile(r"([0-9]{4}) ?[-/.年년] ?([0-9]{1,2}) ?[-/.月월] ?([0-9]{1,2})[日일.]?")
_SCHEMAS: dict[ParameterType, dict[str, Any]] = {
    "text": {"type": "string"},
    "number": {"type": "number"},
    "integer": {"type": "integer"},
    "boolean": {"type": "boolean"},
    "date": {"type": "string", "format": "date"},
    "choice": {"type": "string"},
    "list": {"type": "array"},
}


def schema_of(parameters: Sequence[Parameter]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {each.name: _schema(each) for each in parameters},
        "required": [each.name for each in parameters if each.required and each.default is None],
        "additionalProperties": False,
    }


def validated(parameters: Sequence[Parameter], given: Mapping[str, Any], *, what: str = "parameter") -> dict[str, Any]:
    """A value for each parameter: None for an optional one that was not given and has no default.

    Raises InvalidFieldsError, with what is wrong by name.
    """
    names = [each.name for each in parameters]
    given = {unicodedata.normalize("NFC", name): value for name, value in given.items()}
    there_are = f"Give only {', '.join(names)}." if names else f"Give no {what}s."
    unknown = [name for name in given if name not in names][:10]
    errors = {storable(name)[:100]: f"There is no such {what}. {there_are}" for name in unknown}
    values = {}
    for parameter in parameters:
        try:
            value = read_value(parameter, given.get(parameter.name))
            values[parameter.name] = read_value(parameter, parameter.default) if value is None else value
            if values[parameter.name] is None and parameter.required:
                errors[parameter.name] = "This is required. Fill it in."
        except ValueError as error:
            errors[parameter.name] = str(error)
    if errors:
        faults = " ".join(f"{name}: {error}" for name, error in errors.items())
        raise InvalidFieldsError(f"The {what}s are not valid. {faults}"[:2000], errors=errors)
    return values


def read_value(parameter: Parameter, value: Any) -> Any:
    """None for a blank. Raises ValueError with what to give instead."""
    if isinstance(value, str):
        if len(value) > MAX_TEXT:
            raise ValueError(f"This has {len(value):,} characters. Shorten it to {MAX_TEXT:,} or fewer.")
        value = storable(value).replace("\r\n", "\n").strip()
    if value is None or value == "":
        return None
    if parameter.type == "choice":
        return _choice(value, parameter.choices)
    if parameter.type == "list":
        return _list(value, parameter.choices) or None
    return _READERS[parameter.type](value)


def _schema(parameter: Parameter) -> dict[str, Any]:
    choices = {"enum": parameter.choices} if parameter.choices else {}
    kind = {"items": {"type": "string"} | choices} if parameter.type == "list" else choices
    told = {"title": parameter.label, "description": parameter.description, "default": parameter.default}
    return _SCHEMAS[parameter.type] | kind | {key: value for key, value in told.items() if value not in (None, "")}


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise ValueError("Give a text, and not a list or an object.")
    return storable(value).strip() if isinstance(value, str) else json.dumps(value)


def _plain(value: Any) -> str:
    """Without full-width digits, odd spaces and the typographic minus."""
    return unicodedata.normalize("NFKC", _text(value)).replace("−", "-")


def _number(value: Any) -> int | float:
    text = _plain(value)
    if _TWO_WAY_NUMBER.fullmatch(text):
        raise ValueError(f"{text} can be read in two ways. Write {text.replace(',', '')} or {text.replace(',', '.')}.")
    if not _PLAIN_NUMBER.fullmatch(text):
        if grouped := _GROUPED_NUMBER.fullmatch(text):
            text = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
        elif _COMMA_NUMBER.fullmatch(text):
            text = text.replace(",", ".")
        else:
            raise ValueError("Give a number with no unit, such as 1250.75.")
    number = Decimal(text)
    if not math.isfinite(number) or abs(number) > _LARGEST:
        raise ValueError(f"Give a number between -{_LARGEST:,} and {_LARGEST:,}.")
    return int(number) if number == int(number) else float(number)


def _integer(value: Any) -> int:
    # Three digits after one mark are thousands, since a whole number has no decimals.
    if isinstance(value, str) and (grouped := _GROUPED_NUMBER.fullmatch(_plain(value))) and not grouped[3]:
        if grouped[1].count(".") == 1:
            raise ValueError(f"{grouped[1]} can be read in two ways. Write it without the point.")
        value = grouped[1].replace(grouped[2], "")
    if not isinstance(number := _number(value), int):
        raise ValueError("Give a whole number, such as 12.")
    return number


def _boolean(value: Any) -> bool:
    if (known := _BOOLEANS.get(_plain(value).lower())) is None:
        raise ValueError("Give true or false.")
    return known


def _date(value: Any) -> str:
    text = _plain(value)[:100]
    readings: set[date] = set()
    with suppress(ValueError, OverflowError):
        if year_first := _YEAR_FIRST.fullmatch(text):
            return date(*map(int, year_first.groups())).isoformat()
        if re.match("[0-9]{4}", text):
            return datetime.fromisoformat(text).date().isoformat()
        if re.search("[0-9]{4}", text):
            # Two defaults, so that a day or a month that was left out gives two readings, and is not made up.
            readings = {
                date_parser.parse(text, default=default, dayfirst=day_first, ignoretz=True).date()
                for day_first, default in ((True, datetime.min), (False, datetime.max))  # noqa: DTZ901
            }
    if len(readings) != 1:
        doubt = "That could be more than one day. " if readings else ""
        raise ValueError(f"{doubt}Give a date as year-month-day, such as 2026-03-31.")
    return readings.pop().isoformat()


def _choice(value: Any, choices: Sequence[str]) -> str:
    if (text := _text(value)) in choices:
        return text
    wanted = _plain(text).casefold()
    alike = [each for each in choices if _plain(each).casefold() == wanted]
    if len(alike) != 1:
        raise ValueError(f"Choose one of: {', '.join(choices)[:500]}.")
    return alike[0]


def _list(value: Any, choices: Sequence[str]) -> list[str]:
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, str) and value not in choices:
        value = value.split(next((mark for mark in "\n;,，、" if mark in value), "\n"))
    items = value if isinstance(value, list) else [value]
    if len(items) > MAX_ITEMS:
        raise ValueError(f"This has {len(items):,} items. Give {MAX_ITEMS:,} or fewer.")
    if any(isinstance(each, dict | list) for each in items):
        raise ValueError("Give a list of texts.")
    texts = [text for each in items if each is not None and (text := _text(each))]
    if sum(map(len, texts)) > MAX_TEXT:
        raise ValueError(f"The items have over {MAX_TEXT:,} characters in all. Shorten them.")
    return [_choice(each, choices) for each in texts] if choices else texts


_READERS: dict[ParameterType, Callable[[Any], Any]] = {
    "text": _text,
    "number": _number,
    "integer": _integer,
    "boolean": _boolean,
    "date": _date,
}
