"""What a plan says: its parameters, steps and result. This is what a version keeps."""

from typing import Any, Literal

from msgspec import field

from citewell.assistant.data.desk import LookIn
from citewell.core.shapes import Shape
from citewell.db.knowledge_tables import Visibility

DEFAULT_GROUP = "default"

ParameterType = Literal["text", "number", "integer", "boolean", "date", "choice", "list"]
StepKind = Literal["ask", "tool", "plan", "form"]

KIND_FIELDS: dict[StepKind, tuple[str, ...]] = {
    "ask": ("instructions", "tools", "collections", "data_source", "look_in", "model"),
    "tool": ("arguments",),
    "plan": ("service_group", "parameters"),
    "form": ("description", "fields"),
}


# A misspelt field must not make a plan that differs from what was meant.
class _Part(Shape, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Parameter(_Part, frozen=True):
    """Of a plan, or a field of a form."""

    name: str
    type: ParameterType = "text"
    label: str = ""
    description: str = ""
    required: bool = True
    default: Any = None
    choices: list[str] = field(default_factory=list)
    """For a choice, and for a list whose items must be among them."""


class PlanStep(_Part, frozen=True):
    """Has exactly one of `ask`, `tool`, `plan` and `form`. Once saved, it has an id."""

    id: str = ""
    title: str = ""
    after: list[str] = field(default_factory=list)

    ask: str | None = None
    instructions: str = ""
    tools: list[str] = field(default_factory=list)
    collections: list[str] = field(default_factory=list)
    data_source: str | None = None
    look_in: LookIn | None = None
    model: str | None = None

    tool: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)

    plan: str | None = None
    service_group: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict)

    form: str | None = None
    description: str = ""
    fields: list[Parameter] = field(default_factory=list)

    @property
    def kinds(self) -> list[StepKind]:
        return [kind for kind in KIND_FIELDS if getattr(self, kind) is not None]

    @property
    def kind(self) -> StepKind:
        return self.kinds[0]


class ResultTemplate(_Part, frozen=True):
    text: str | None = None
    schema: dict[str, Any] | None = None
    value: Any = None


class PlanDefinition(Shape, frozen=True, kw_only=True):
    """As it is saved: every step has an id, and every parameter is listed."""

    name: str
    service_group: str
    tool_name: str
    description: str
    parameters: list[Parameter]
    steps: list[PlanStep]
    result: ResultTemplate | None


class Publication(Shape, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Belongs to the plan, and to none of its versions. What is left out stays."""

    published: bool | None = None
    visibility: Visibility | None = None
    groups: list[str] | None = None
    as_tool: bool | None = None
    """Once published, it is offered to the assistant and over MCP."""


class PlanForm(Publication, frozen=True, kw_only=True):
    """A plan as it is written."""

    name: str
    service_group: str = DEFAULT_GROUP
    tool_name: str = ""
    """Made from the name, if left out of a new plan."""
    description: str = ""
    parameters: list[Parameter] | None = None
    """If left out, each placeholder that names no step becomes a required text."""
    steps: list[PlanStep]
    result: ResultTemplate | None = None
    base_version: int | None = None
    """The version that was edited. The save is refused if there is a newer one."""
