"""`<<name>>` and `<<step.part>>`: finding them, filling them in, and the order of steps that follows from them."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from citewell.core.errors import InvalidInputError, TooLargeError
from citewell.plans.definition import PlanStep, ResultTemplate

MAX_FILLED = 1_000_000
FILES = "files"
"""A run's uploads, unless a parameter or a step has this name."""
WHOLE = "*"
"""As in `<<step.*>>`: the step's value, where `<<step>>` is its text."""

# Wider than a valid name, so that `<<invoice number>>` is reported, and never passes as text.
_PLACEHOLDER = re.compile(r"<<[ ]{0,4}(\w[^<>\n]{0,300})>>")
_INDEX = re.compile(r"-?[0-9]{1,9}")


@dataclass(frozen=True)
class Placeholder:
    name: str
    path: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"<<{'.'.join((self.name, *self.path))}>>"


@dataclass(frozen=True)
class StepOutput:
    text: str
    value: Any = None


Known = Mapping[str, Any]
"""By name: a parameter's value, or a finished step's `StepOutput`."""


def find(template: Any) -> list[Placeholder]:
    """In a text, or in the texts anywhere inside a JSON value. Keys are not templates."""
    return list(dict.fromkeys(_read(match) for text in _texts(template) for match in _PLACEHOLDER.finditer(text)))


def in_step(step: PlanStep) -> list[Placeholder]:
    defaults = [each.default for each in step.fields]
    return find([step.ask, step.instructions, step.arguments, step.parameters, step.form, step.description, defaults])


def in_result(result: ResultTemplate | None) -> list[Placeholder]:
    return find([result.text, result.value]) if result else []


def dependencies(steps: Sequence[PlanStep]) -> dict[str, list[str]]:
    """For each step's id, the steps that it waits for."""
    ids = {step.id for step in steps}
    named = {step.id: [*step.after, *(each.name for each in in_step(step))] for step in steps}
    return {step_id: [name for name in dict.fromkeys(names) if name in ids] for step_id, names in named.items()}


def fill_text(template: str, known: Known) -> str:
    """In one pass, so a value that holds a placeholder stays as it is."""
    return _Filling(known).text(template)


def fill_value(template: Any, known: Known) -> Any:
    """A text that is one placeholder and no more becomes that value, with its type."""
    return _Filling(known).value(template)


def fill_arguments(template: Mapping[str, Any], known: Known) -> dict[str, Any]:
    """Leaves out an argument whose placeholder has no value, as for an optional parameter that was not given."""
    filled = fill_value(dict(template), known)
    return {key: value for key, value in filled.items() if value is not None or template[key] is None}


def substitute(template: str, words: Callable[[Placeholder], str]) -> str:
    return _PLACEHOLDER.sub(lambda match: words(_read(match)), template)


def look_up(placeholder: Placeholder, known: Known) -> Any:
    return fill_value(str(placeholder), known)


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(value)
    return json.dumps(value, ensure_ascii=False, default=str)


class _Filling:
    def __init__(self, known: Known) -> None:
        self._known = known
        self._room = MAX_FILLED

    def text(self, template: str) -> str:
        return _PLACEHOLDER.sub(lambda match: as_text(self._look_up(_read(match))), template)

    def value(self, template: Any) -> Any:
        if isinstance(template, dict):
            return {key: self.value(each) for key, each in template.items()}
        if isinstance(template, list):
            return [self.value(each) for each in template]
        if not isinstance(template, str):
            return template
        alone = _PLACEHOLDER.fullmatch(template.strip())
        return self._look_up(_read(alone)) if alone else self.text(template)

    def _look_up(self, placeholder: Placeholder) -> Any:
        if placeholder.name not in self._known:
            raise InvalidInputError(f"{placeholder} names no parameter and no finished step. Correct the plan.")
        value = self._known[placeholder.name]
        if isinstance(value, StepOutput):
            value = value.value if placeholder.path else value.text
        for depth in range(len(placeholder.path)):
            value = _part(value, placeholder, depth)
        self._room -= len(as_text(value))
        if self._room < 0:
            raise TooLargeError(
                f"With {placeholder} filled in, the text has over {MAX_FILLED:,} characters. Use a part of the value."
            )
        return value


def _part(value: Any, placeholder: Placeholder, depth: int) -> Any:
    key = placeholder.path[depth]
    if isinstance(value, dict) and key in value:
        return value[key]
    if isinstance(value, list | tuple) and _INDEX.fullmatch(key) and -len(value) <= int(key) < len(value):
        return value[int(key)]
    if key == WHOLE:
        return value
    if isinstance(value, dict) and value:
        holds = f"has only {', '.join(map(str, value))[:200]}"
    else:
        holds = f"is a list of {len(value)}" if isinstance(value, list | tuple) else "has no parts"
    holder = ".".join((placeholder.name, *placeholder.path[:depth]))
    raise InvalidInputError(f"{placeholder} cannot be filled in: {holder} {holds}. Check that step's result.")


def _read(match: re.Match[str]) -> Placeholder:
    name, *path = (part.strip() for part in match[1].split("."))
    return Placeholder(unicodedata.normalize("NFC", name), tuple(path))


def _texts(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for each in template.values() if isinstance(template, dict) else template:
            yield from _texts(each)
