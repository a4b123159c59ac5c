"""A plan as a YAML file, and back."""

import re
from typing import Any

import msgspec
import yaml
from msgspec import inspect

from citewell.core.errors import InvalidInputError, TooLargeError
from citewell.core.yaml_values import read_yaml, scalar
from citewell.plans.completing import MAX_NESTING, MAX_VALUES, check_size
from citewell.plans.definition import PlanForm

MAX_FILE_BYTES = 2 * 2**20

_ORDER = ("name", "serviceGroup", "toolName", "description", "published", "visibility", "groups", "asTool")
_ORDER_OF_PARTS = ("parameters", "steps", "result")
_TEXT, _ANY = inspect.StrType(), inspect.AnyType()
_WORDS = {"yes": True, "on": True, "no": False, "off": False}


def to_yaml(plan: msgspec.Struct) -> str:
    values = msgspec.to_builtins(plan)
    kept = {key: values[key] for key in (*_ORDER, *_ORDER_OF_PARTS) if values.get(key) not in (None, "")}
    return yaml.dump(kept, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def from_yaml(data: bytes) -> PlanForm:
    documents = [each for each in _documents(data) if each != ""]
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise InvalidInputError("The file must hold one plan, with a name and steps. Export a plan to see the form.")
    check_size(documents[0])
    try:
        return msgspec.convert(_typed(documents[0], inspect.type_info(PlanForm)), PlanForm)
    except msgspec.ValidationError as error:
        raise InvalidInputError(f"The file is not a plan: {str(error)[:300]}. Correct it.") from None


class _Unquoted(str):
    """Whether 007, 1.10 or no is a text depends on the field that it is in."""


def _documents(data: bytes) -> list[Any]:
    try:
        return read_yaml(
            data, max_depth=MAX_NESTING + 2, max_values=MAX_VALUES, unquoted=_Unquoted, refuses_repeats=True
        )
    except RecursionError:
        raise TooLargeError(f"The file is nested more than {MAX_NESTING} levels deep. Flatten its values.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        has_tabs = re.search(rb"\n[ \0]*\t", data)
        advice = "Indent with spaces, not tabs" if has_tabs else "Check the indent, and quote a text that holds “: ”"
        raise InvalidInputError(f"The file is not valid YAML at line {line}: {error.problem}. {advice}.") from None
    except yaml.YAMLError:
        raise InvalidInputError("The file is not text in UTF-8 or UTF-16. Save it as UTF-8, and try again.") from None


def _typed(value: Any, wanted: inspect.Type) -> Any:
    if isinstance(wanted, inspect.UnionType):
        wanted = next(each for each in wanted.types if not isinstance(each, inspect.NoneType))
    if isinstance(value, dict) and isinstance(wanted, inspect.StructType):
        types = {each.encode_name: each.type for each in wanted.fields}
        # A default is read by its parameter's type, later.
        types |= {"default": inspect.ListType(inspect.StrType()) if isinstance(value.get("default"), list) else _TEXT}
        given = {str(key): each for key, each in value.items() if not _is_null(each)}
        return {key: _typed(each, types.get(key, _ANY)) for key, each in given.items()}
    if isinstance(value, dict):
        return {str(key): _typed(each, _ANY) for key, each in value.items()}
    if isinstance(wanted, inspect.ListType):
        return [_typed(each, wanted.item_type) for each in (value if isinstance(value, list) else [value])]
    if isinstance(value, list):
        return [_typed(each, _ANY) for each in value]
    if not isinstance(value, _Unquoted) or isinstance(wanted, inspect.StrType):
        return str(value)
    if isinstance(wanted, inspect.BoolType) and value.lower() in _WORDS:
        return _WORDS[value.lower()]
    return scalar(str(value))


def _is_null(value: Any) -> bool:
    return isinstance(value, _Unquoted) and scalar(value) is None


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if not isinstance(data, str):
            return super().represent_data(data)
        # Outside double quotes, YAML takes these for line ends.
        needs_escapes = re.search("[\x85\u2028\u2029]", data)
        style = '"' if needs_escapes or scalar(data) != data else "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    def ignore_aliases(self, data: Any) -> bool:
        return True
