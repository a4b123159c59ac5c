"""A run's result from its steps: the text with its citations, a table, and a value that fits the plan's schema."""

import json
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from jsonschema.protocols import Validator

from citewell.assistant.agent.prompts import as_data
from citewell.assistant.extraction import ExtractionError, extract_as
from citewell.assistant.guardrails.chain import Guardrails
from citewell.assistant.middleware import WrappedModel
from citewell.core.errors import InvalidInputError
from citewell.core.results import ResultTable
from citewell.core.schemas import validator_of
from citewell.db.settings_store import SettingsStore
from citewell.models.chat import ModelUnavailableError, UserMessage
from citewell.models.registry import Models
from citewell.plans import placeholders
from citewell.plans.definition import PlanDefinition, ResultTemplate
from citewell.plans.running.shapes import PlanResult
from citewell.plans.running.texts import Numbering, plain_text
from citewell.plans.running.work import StepContext, StepOutput
from citewell.runs.live import LiveRun

_MOST_PROBLEMS = 5
_LONGEST_PROBLEM = 200

Outputs = Mapping[str, StepOutput]


class Results:
    def __init__(self, models: Models, guardrails: Guardrails, settings: SettingsStore) -> None:
        self._models = models
        self._guardrails = guardrails
        self._settings = settings

    async def build(
        self, plan: PlanDefinition, parameters: Mapping[str, Any], outputs: Outputs, _: StepContext, run: LiveRun
    ) -> PlanResult:
        template = plan.result or ResultTemplate()
        numbering = Numbering()
        held = {name: placeholders.StepOutput(numbering.hold(each.reply), each.value) for name, each in outputs.items()}
        if template.text:
            shown = [each.name for each in placeholders.find(template.text) if each.name in outputs]
            joined = placeholders.fill_text(template.text, {**parameters, **held})
        else:
            used = {name for names in placeholders.dependencies(plan.steps).values() for name in names}
            shown = [name for name in outputs if name not in used]
            joined = "\n\n".join(filter(None, (held[name].text for name in shown)))
        text, citations = numbering.number(joined)
        if template.value is not None:
            value = _from_template(template, parameters, outputs)
        elif template.schema is not None:
            value = await self._from_schema(plan, template.schema, parameters, outputs, run)
        else:
            value = None
        return PlanResult(text, value, citations, _last_table([*outputs, *shown], outputs))

    async def _from_schema(
        self,
        plan: PlanDefinition,
        schema: dict[str, Any],
        parameters: Mapping[str, Any],
        outputs: Outputs,
        run: LiveRun,
    ) -> Any:
        validator, cause = validator_of(schema, with_formats=True), "No chat model is set up"
        if chosen := await self._models.chat():
            model = WrappedModel(chosen, self._guardrails.chain(await self._settings.read(), run))
            source = UserMessage(as_data(_account(plan, parameters, outputs)))
            try:
                return await extract_as(model, [source], schema, lambda value: _checked(validator, value))
            except ExtractionError as error:
                raise ExtractionError(f"The result cannot be put into the plan's schema. {error}") from error
            except ModelUnavailableError as error:
                cause = str(error).rstrip(".")
        try:
            return _checked(validator, _by_name(validator, schema, parameters, outputs))
        except ValueError as error:
            raise InvalidInputError(
                f"{cause}, and by their names alone the steps, fields and parameters do not fill the result's schema "
                f"({error}). Give the plan's result a value, or use a chat model."
            ) from error


def _from_template(template: ResultTemplate, parameters: Mapping[str, Any], outputs: Outputs) -> Any:
    steps = {name: placeholders.StepOutput(plain_text(each.reply), each.value) for name, each in outputs.items()}
    value = placeholders.fill_value(template.value, {**parameters, **steps})
    if template.schema is None:
        return value
    validator = validator_of(template.schema, with_formats=True)
    if isinstance(value, dict) and not validator.is_valid(value):
        # An optional parameter or field that was left blank.
        value = {name: each for name, each in value.items() if each is not None or _fits(validator, name, None)}
    try:
        return _checked(validator, value)
    except ValueError as error:
        raise InvalidInputError(f"The result's value does not fit its schema ({error}). Correct the plan.") from error


def _by_name(
    validator: Validator, schema: dict[str, Any], parameters: Mapping[str, Any], outputs: Outputs
) -> dict[str, Any]:
    value = {}
    for name in schema.get("properties", {}):
        for each in _called(name, parameters, outputs):
            if each is not None and _fits(validator, name, each):
                value[name] = each
                break
    return value


def _called(name: str, parameters: Mapping[str, Any], outputs: Outputs) -> Iterator[Any]:
    """A step before a field and a field before a parameter, since the later one may correct the earlier."""
    if (output := outputs.get(name)) and output.reply.outcome == "answered":
        if table := output.reply.table:
            yield table.rows[0][0] if len(table.rows) == len(table.columns) == 1 else None
            yield [dict(zip(table.columns, row, strict=True)) for row in table.rows]
        yield from (output.value, plain_text(output.reply))
    yield from (each.value.get(name) for each in reversed([*outputs.values()]) if isinstance(each.value, dict))
    yield parameters.get(name)


def _account(plan: PlanDefinition, parameters: Mapping[str, Any], outputs: Outputs) -> str:
    given = {each.name: parameters.get(each.name) for each in plan.parameters}
    parts = [f"Parameters: {_json(given)}"]
    for step in plan.steps:
        output = outputs[step.id]
        lines = [f"Step {step.id}: {step.title or step.ask or step.form or step.tool or step.plan}"]
        lines.append(plain_text(output.reply))
        if output.value is not None and step.kind != "tool":
            lines.append(_json(output.value))
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def _last_table(names: list[str], outputs: Outputs) -> ResultTable | None:
    return next(filter(None, (outputs[name].reply.table for name in reversed(names))), None)


def _fits(validator: Validator, name: str, value: Any) -> bool:
    return not any(error.path for error in validator.iter_errors({name: value}))


def _checked(validator: Validator, value: Any) -> Any:
    if errors := list(islice(validator.iter_errors(value), _MOST_PROBLEMS)):
        raise ValueError("; ".join(f"{error.json_path}: {error.message[-_LONGEST_PROBLEM:]}" for error in errors))
    return value


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
