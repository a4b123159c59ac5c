"""From a plan as it is written to one as it is saved: what was left out is filled in, and nothing is judged."""

import hashlib
import unicodedata
from contextlib import suppress
from itertools import count
from typing import Any

import msgspec
from msgspec.structs import replace

from citewell.core.errors import InvalidInputError, TooLargeError
from citewell.core.text import storable
from citewell.plans.definition import DEFAULT_GROUP, Parameter, PlanDefinition, PlanForm, PlanStep, ResultTemplate
from citewell.plans.parameters import read_value
from citewell.plans.placeholders import FILES, find, in_result, in_step
from citewell.tools.names import free_name

MAX_STEPS = 100
MAX_PARAMETERS = 50
MAX_NESTING = 32
MAX_VALUES = 20_000
MAX_CHARACTERS = 500_000


def completed(form: PlanForm) -> PlanDefinition:
    if len(form.steps) > MAX_STEPS:
        raise TooLargeError(f"The plan has over {MAX_STEPS} steps. Move some into a plan that this one runs.")
    check_size(msgspec.to_builtins(form))
    steps = [_step(step, step_id) for step, step_id in zip(form.steps, _ids(form.steps), strict=True)]
    result = form.result if form.result != ResultTemplate() else None
    name = _name(form.name)
    return PlanDefinition(
        name=name,
        service_group=_name(form.service_group) or DEFAULT_GROUP,
        tool_name=form.tool_name.strip() or _tool_name(name),
        description=form.description.strip(),
        parameters=_inferred(steps, result) if form.parameters is None else list(map(_parameter, form.parameters)),
        steps=steps,
        result=result,
    )


def check_size(plan: dict[str, Any]) -> None:
    waiting: list[tuple[Any, int]] = [(plan, 0)]
    values = characters = 0
    while waiting:
        value, depth = waiting.pop()
        if depth > MAX_NESTING:
            raise TooLargeError(f"The plan is nested more than {MAX_NESTING} levels deep. Flatten its values.")
        if isinstance(value, str):
            characters += len(value)
            if storable(value) != value:
                raise InvalidInputError("The plan holds a NUL character or half of a surrogate pair. Remove it.")
        inner = [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
        values += len(inner)
        if values > MAX_VALUES or characters > MAX_CHARACTERS:
            raise TooLargeError(f"The plan has over {MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters. Split it.")
        waiting += [(each, depth + 1) for each in inner]


def _name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _tool_name(name: str) -> str:
    letters = [each for each in unicodedata.normalize("NFKD", name) if each.isalnum()]
    if letters and all(each.isascii() for each in letters):
        return free_name("", name, ()).lower()
    # A slug has only Latin letters, so two names in another script would get the same one.
    start = free_name("", name, ())[:50] if any(each.isascii() for each in letters) else "plan"
    return f"{start}_{hashlib.sha256(name.casefold().encode()).hexdigest()[:6]}".lower()


def _ids(steps: list[PlanStep]) -> list[str]:
    ids = [_name(step.id) for step in steps]
    for index, given in enumerate(ids):
        ids[index] = given or next(f"step{number}" for number in count(index + 1) if f"step{number}" not in ids)
    return ids


def _step(step: PlanStep, step_id: str) -> PlanStep:
    return replace(
        step,
        id=step_id,
        title=_name(step.title),
        after=list(map(_name, step.after)),
        tools=list(map(_name, step.tools)),
        collections=list(map(_name, step.collections)),
        data_source=_name(step.data_source or "") or None,
        model=_name(step.model or "") or None,
        tool=step.tool and _name(step.tool),
        plan=step.plan and _name(step.plan),
        service_group=_name(step.service_group or "") or None,
        fields=list(map(_parameter, step.fields)),
    )


def _parameter(parameter: Parameter) -> Parameter:
    choices = list(dict.fromkeys(filter(None, map(_name, parameter.choices))))
    parameter = replace(parameter, name=_name(parameter.name), choices=choices)
    # The check reports a default that cannot be read.
    with suppress(ValueError):
        if not find(parameter.default):
            return replace(parameter, default=read_value(parameter, parameter.default))
    return parameter


def _inferred(steps: list[PlanStep], result: ResultTemplate | None) -> list[Parameter]:
    taken = {FILES, *(step.id for step in steps)}
    used = [*(each for step in steps for each in in_step(step)), *in_result(result)]
    return [Parameter(name) for name in dict.fromkeys(each.name for each in used if not each.path) if name not in taken]
