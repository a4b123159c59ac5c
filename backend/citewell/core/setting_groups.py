"""What a form needs to know of each setting: its group, its kind, its default and its limits."""

from typing import Any, Literal

import msgspec
from msgspec import inspect

from citewell.core.settings import Settings
from citewell.core.shapes import Shape

SettingGroup = Literal["site", "access", "search", "answers", "agent", "guardrails", "logs"]
SettingKind = Literal["boolean", "integer", "number", "text", "list", "map"]

GROUPS: dict[SettingGroup, tuple[str, ...]] = {
    "site": ("siteName", "suggestedQuestions"),
    "access": ("guestAccess", "guestQuestionsPerMinute", "userQuestionsPerMinute"),
    "search": ("candidates", "passages", "rrfK", "gateThresholds", "synonyms"),
    "answers": ("answerThreshold", "allowGeneralKnowledge", "showDetails", "memoryMessages"),
    "agent": ("maxSteps", "timeBudgetSeconds", "toolTimeoutSeconds", "maxSimilarCalls", "maxRetrievalMisses"),
    "guardrails": ("blockedInputPatterns", "blockedOutputPatterns", "maskPersonalData", "reviewForBias"),
    "logs": ("retentionDays", "logCalls"),
}
_KINDS: dict[type[inspect.Type], SettingKind] = {
    inspect.BoolType: "boolean",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.StrType: "text",
    inspect.ListType: "list",
    inspect.DictType: "map",
}


class SettingInfo(Shape, frozen=True):
    key: str
    group: SettingGroup
    kind: SettingKind
    default: Any
    minimum: float | None
    maximum: float | None
    max_length: int | None
    """Characters of a text, or entries of a list or a map."""


def describe_settings() -> list[SettingInfo]:
    defaults = msgspec.to_builtins(Settings())
    types = {field.encode_name: inspect.type_info(field.type) for field in msgspec.structs.fields(Settings)}
    return [
        SettingInfo(
            key,
            group,
            _KINDS[type(types[key])],
            defaults[key],
            getattr(types[key], "ge", None),
            getattr(types[key], "le", None),
            getattr(types[key], "max_length", None),
        )
        for group, keys in GROUPS.items()
        for key in keys
    ]
