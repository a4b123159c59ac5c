"""The step that shows a form, and the reading of what is entered in it."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import uuid4

from msgspec.structs import replace

from citewell.assistant.data.replies import as_text as as_markdown_text
from citewell.core.answers import Reply
from citewell.core.errors import InvalidInputError
from citewell.core.settings import Settings
from citewell.core.text import storable
from citewell.core.waiting import PendingInput
from citewell.plans.definition import Parameter, ParameterType, PlanStep
from citewell.plans.parameters import read_value, schema_of, validated
from citewell.plans.placeholders import Known, as_text, fill_text, fill_value
from citewell.runs.callers import Caller
from citewell.runs.live import LiveRun, Pause

_TITLE_LENGTH = 300
_DESCRIPTION_LENGTH = 20_000
_TYPES: dict[str, ParameterType] = {"number": "number", "integer": "integer", "boolean": "boolean", "array": "list"}


def show_form(step: PlanStep, known: Known, caller: Caller, settings: Settings, run: LiveRun) -> Reply:
    title = storable(fill_text(step.form or "", known))[:_TITLE_LENGTH]
    description = storable(fill_text(step.description, known))
    if len(description) > _DESCRIPTION_LENGTH:
        description = f"{description[:_DESCRIPTION_LENGTH]}…"
    schema = schema_of([replace(each, default=_default(each, known)) for each in step.fields])
    expires_at = datetime.now(UTC) + timedelta(days=settings.plan_form_days)
    run.pause = Pause("form", caller.label)
    pending = PendingInput(uuid4(), "form", title, description, step.id, "{}", expires_at, fields=schema)
    return Reply("needs_input", "", [], [], pending=[pending])


def take_form(step: PlanStep, run: LiveRun) -> Reply:
    run.value = run.just_settled[0].value
    entered = ((each.label or each.name, as_text(run.value.get(each.name))) for each in step.fields)
    return Reply(
        "answered", "\n".join(f"- {as_markdown_text(f'{name}: {text}')}" for name, text in entered if text), [], []
    )


def read_form(schema: dict[str, Any], value: Any) -> dict[str, Any]:
    """By the same rules as a plan's parameters."""
    if not isinstance(value, dict | None):
        raise InvalidInputError("Give the form's values as an object, with a key for each field.")
    fields = [_field(name, each, name in schema["required"]) for name, each in schema["properties"].items()]
    return validated(fields, value or {}, what="field")


def _default(field: Parameter, known: Known) -> Any:
    """What an earlier step suggests may not fit the field, which then begins empty."""
    with suppress(ValueError):
        return read_value(field, fill_value(field.default, known))
    return None


def _field(name: str, schema: dict[str, Any], is_required: bool) -> Parameter:
    choices = schema.get("items", schema).get("enum", [])
    kind = _TYPES.get(schema["type"]) or ("choice" if choices else "date" if "format" in schema else "text")
    return Parameter(name, kind, required=is_required, default=schema.get("default"), choices=choices)
