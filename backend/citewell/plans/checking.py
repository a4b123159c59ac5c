"""All that is wrong with a plan, each problem with its place. Nothing here reads the database."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any, Literal

import regex
from msgspec.structs import fields

from citewell.core.errors import InvalidFieldsError
from citewell.core.shapes import Shape
from citewell.plans.completing import MAX_PARAMETERS
from citewell.plans.definition import KIND_FIELDS, Parameter, PlanDefinition, PlanStep
from citewell.plans.parameters import read_value
from citewell.plans.placeholders import FILES, WHOLE, Placeholder, dependencies, find, in_result, in_step
from citewell.plans.result_schemas import schema_fault
from citewell.plans.store import folded
from citewell.plans.surroundings import Address, Surroundings, addresses, calls
from citewell.tools.business_data import QUERY_DATA

Section = Literal["name", "serviceGroup", "toolName", "description", "parameters", "steps", "result"]

_MAX_PROBLEMS = 100
_NAME = regex.compile(r"\w[\w-]{0,63}")
_TOOL_NAME = regex.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
_WRITTEN = {each.name: each.encode_name for each in fields(PlanStep)}


class PlanProblem(Shape, frozen=True):
    section: Section
    message: str
    step: str | None = None
    """Its id."""
    index: int | None = None
    """Of the step, from 0."""

    def __str__(self) -> str:
        return f"Step “{self.step}”: {self.message}" if self.step else self.message


def problems_of(plan: PlanDefinition, around: Surroundings) -> list[PlanProblem]:
    return list(islice(_Check(plan, around).problems(), _MAX_PROBLEMS))


def refusal(problems: Sequence[PlanProblem]) -> InvalidFieldsError:
    """Its errors are keyed by section, or by `steps.INDEX`."""
    errors: dict[str, str] = {}
    for problem in problems:
        place = problem.section if problem.index is None else f"steps.{problem.index}"
        errors[place] = f"{errors.get(place, '')} {problem.message}".lstrip()
    return InvalidFieldsError(f"The plan was not saved. {' '.join(map(str, problems))}", errors=errors)


class _Check:
    def __init__(self, plan: PlanDefinition, around: Surroundings) -> None:
        self._plan = plan
        self._around = around
        self._steps = {step.id: step for step in plan.steps}
        self._parameters = {each.name: each for each in plan.parameters}
        self._plans = {address: each for each in (*around.plans, plan) for address in addresses(each)}

    def problems(self) -> Iterator[PlanProblem]:
        plan = self._plan
        yield from self._heading()
        yield from (PlanProblem("parameters", fault) for fault in _parameter_faults(plan.parameters, "parameter"))
        if not plan.steps:
            yield PlanProblem("steps", "The plan has no steps. Add one.")
        cycles = {cycle[0]: cycle for cycle in self._step_cycles()}
        for index, step in enumerate(plan.steps):
            yield from (PlanProblem("steps", fault, step.id[:100], index) for fault in self._step(step, index))
            if cycle := cycles.pop(step.id, None):
                message = f"The steps wait for each other in a cycle: {' → '.join(cycle)}. Remove one of the links."
                yield PlanProblem("steps", message, step.id[:100], index)
        yield from (PlanProblem("result", f"Result: {fault}") for fault in self._result())

    def _heading(self) -> Iterator[PlanProblem]:
        plan = self._plan
        if not plan.name:
            yield PlanProblem("name", "The name is empty. Type one.")
        limits: list[tuple[Section, str, str, int]] = [
            ("name", "name", plan.name, 100),
            ("serviceGroup", "service group", plan.service_group, 100),
            ("description", "description", plan.description, 2000),
        ]
        for section, what, text, limit in limits:
            if len(text) > limit:
                yield PlanProblem(section, f"The {what} has {len(text):,} characters. Shorten it to {limit:,}.")
        if not _TOOL_NAME.fullmatch(plan.tool_name):
            yield PlanProblem("toolName", "A tool name has up to 64 of A-Z, a-z, 0-9, _ and -, and a letter first.")

    def _step(self, step: PlanStep, index: int) -> Iterator[str]:
        if not _NAME.fullmatch(step.id):
            yield "An id has up to 64 letters, digits, _ and -, and no spaces. Rename the step."
        if any(step.id == earlier.id for earlier in self._plan.steps[:index]):
            yield "An earlier step has the same id. Rename one of them."
        if step.id in self._parameters:
            yield "A parameter has the same name. Rename one of them."
        if len(step.title) > 200:
            yield "The title is too long. Shorten it to 200 characters."
        yield from _missing("step", step.after, self._steps)
        if len(step.kinds) != 1:
            yield f"Give exactly one of ask, tool, plan and form. This has {' and '.join(step.kinds) or 'none'}."
            return
        for kind, names in KIND_FIELDS.items():
            if kind != step.kind and (stray := [_WRITTEN[name] for name in names if getattr(step, name)]):
                yield f"Only a step with “{kind}” takes {' and '.join(stray)}. Remove that."
        yield from self._placeholders(in_step(step))
        if not getattr(step, step.kind).strip():
            yield f"“{step.kind}” is empty. Fill it in."
        else:
            yield from {"ask": self._ask, "tool": self._tool, "plan": self._sub_plan, "form": _form}[step.kind](step)

    def _ask(self, step: PlanStep) -> Iterator[str]:
        yield from _missing("tool", step.tools, self._around.tools)
        yield from _missing("collection", step.collections, self._around.collections)
        if step.data_source and folded(step.data_source) not in map(folded, self._around.data_sources):
            yield from _missing("data source", [step.data_source], self._around.data_sources)
        if step.data_source and step.look_in == "documents":
            yield "A question for the documents cannot name a data source. Leave one of the two out."

    def _tool(self, step: PlanStep) -> Iterator[str]:
        assert step.tool
        if (tool := self._around.tools.get(step.tool)) is None:
            yield from _missing("tool", [step.tool], self._around.tools)
        elif step.tool == QUERY_DATA.name:
            yield f"{step.tool} needs the assistant. Use a step with “ask”, and name the data source there."
        elif tool.offer.origin == "plan":
            yield f"{step.tool} is a plan. Run it in a step with “plan”."
        else:
            yield from _argument_faults(step.tool, step.arguments, tool.tool.spec.parameters)

    def _sub_plan(self, step: PlanStep) -> Iterator[str]:
        assert step.plan
        group = step.service_group or self._plan.service_group
        if (called := self._plans.get((folded(group), folded(step.plan)))) is None:
            there = [each.tool_name for each in self._around.plans if folded(each.service_group) == folded(group)]
            hint = _hint(step.plan, there)
            yield f"There is no plan “{step.plan[:100]}” in the service group “{group[:100]}”. {hint}"
            return
        if way_back := self._way_back(called):
            yield f"The plans run each other in a cycle: {' → '.join(way_back)}. Remove one of the links."
        wanted = {each.name: each for each in called.parameters}
        yield from _missing(f"parameter of {called.tool_name} named", step.parameters, wanted)
        for name, parameter in wanted.items():
            if step.parameters.get(name) in (None, "") and parameter.required and parameter.default is None:
                yield f"{called.tool_name} needs the parameter “{name}”. Give it."
            elif not find(step.parameters.get(name)) and (fault := _value_fault(parameter, step.parameters.get(name))):
                yield f"The parameter “{name}” does not fit. {fault}"

    def _result(self) -> Iterator[str]:
        result = self._plan.result
        yield from self._placeholders(in_result(result))
        if result and result.schema is not None and (fault := schema_fault(result.schema)):
            yield fault

    def _placeholders(self, placeholders: Iterable[Placeholder]) -> Iterator[str]:
        for each in placeholders:
            part = each.path[0] if each.path and each.path[0] != WHOLE else None
            if step := self._steps.get(each.name):
                names = [field.name for field in step.fields]
                if part is not None and step.form is not None and part not in names:
                    yield f"{each} names no field of that form. {_hint(part, names)}"
            elif parameter := self._parameters.get(each.name):
                if part is not None and parameter.type != "list":
                    yield f"{each} asks for a part of a parameter that has none. Write <<{each.name}>>."
            elif each.name != FILES:
                yield f"{each} names no parameter and no step. {_hint(each.name, [*self._parameters, *self._steps])}"

    def _step_cycles(self) -> Iterator[list[str]]:
        """Those that share no step with an earlier one."""
        waits = dependencies(self._plan.steps)
        while True:
            try:
                TopologicalSorter(waits).prepare()
                return
            except CycleError as error:
                cycle = list(reversed(error.args[1]))
            yield cycle
            waits = {step_id: names for step_id, names in waits.items() if step_id not in cycle}

    def _way_back(self, start: PlanDefinition) -> list[str]:
        """The tool names on a way from this plan, through `start`, to this plan."""
        ways = [(start, [self._plan.tool_name, start.tool_name])]
        seen: set[Address] = set()
        for plan, way in ways:
            if plan is self._plan:
                return way
            onward = [each for each in dict.fromkeys(calls(plan).values()) if each in self._plans and each not in seen]
            seen.update(onward)
            ways += [(self._plans[each], [*way, self._plans[each].tool_name]) for each in onward]
        return []


def _form(step: PlanStep) -> Iterator[str]:
    return _parameter_faults(step.fields, "field")


def _parameter_faults(parameters: Sequence[Parameter], what: Literal["parameter", "field"]) -> Iterator[str]:
    if len(parameters) > MAX_PARAMETERS:
        yield f"There are {len(parameters):,} {what}s. Keep to {MAX_PARAMETERS}."
        return
    for name, times in Counter(each.name for each in parameters).items():
        if times > 1:
            yield f"The {what} “{name[:100]}” is listed {times} times. Keep one."
    for each in parameters:
        this = f"The {what} “{each.name[:100]}”"
        if not _NAME.fullmatch(each.name):
            yield f"{this} needs a name of up to 64 letters, digits, _ and -, with no spaces. Rename it."
        if each.type == "choice" and not each.choices:
            yield f"{this} is a choice, and has no choices. List them."
        elif each.choices and each.type not in ("choice", "list"):
            yield f"{this} has choices. Make its type choice or list, or remove them."
        elif not (what == "field" and find(each.default)) and (fault := _value_fault(each, each.default)):
            yield f"{this} has a default that does not fit. {fault}"


def _value_fault(parameter: Parameter, value: Any) -> str | None:
    try:
        read_value(parameter, value)
    except ValueError as error:
        return str(error)
    return None


def _argument_faults(tool: str, arguments: dict[str, Any], schema: Mapping[str, Any]) -> Iterator[str]:
    """What a placeholder will give is known only in a run."""
    for name in schema.get("required", ()):
        if name not in arguments:
            yield f"{tool} needs the argument “{name}”. Give it."
    if schema.get("additionalProperties") is False and "patternProperties" not in schema:
        yield from _missing(f"argument of {tool} named", arguments, schema.get("properties", {}))


def _missing(what: str, names: Iterable[str], known: Collection[str]) -> Iterator[str]:
    for name in dict.fromkeys(names):
        if name not in known:
            yield f"There is no {what} “{name[:100]}”. {_hint(name, known)}"


def _hint(name: str, known: Iterable[str]) -> str:
    by_folded = {each.casefold(): each for each in known}
    close = get_close_matches(name[:100].casefold(), by_folded, n=1, cutoff=0.7)
    return f"Did you mean “{by_folded[close[0]]}”?" if close else "Check the name, or add it first."
