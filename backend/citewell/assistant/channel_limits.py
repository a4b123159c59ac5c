"""How much a channel may add to a question."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from jsonschema import Draft202012Validator, SchemaError

from citewell.core.errors import InvalidInputError
from citewell.core.text import storable
from citewell.models.chat import ToolSpec
from citewell.runs.channels import Channel, EarlierTurn
from citewell.tools.arguments import outline

MAX_CLIENT_TOOLS = 128
MAX_CLIENT_TOOLS_LENGTH = 200_000
MAX_CLIENT_RESULTS = 200
MAX_PAGE_CONTEXT_LENGTH = 8000
MAX_INSTRUCTIONS_LENGTH = 20_000

_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_MOST_NESTING = 64
_TURNS_KEPT = 200
_TURN_LENGTH_KEPT = 20_000
_EARLIER_LENGTH_KEPT = 400_000


def within_limits(channel: Channel, taken: Collection[str]) -> Channel:
    """`taken` names the server's tools. Only the oldest turns are dropped in silence, as they are in any history."""
    _check_tools(channel.client_tools, taken)
    if len(channel.client_results) > MAX_CLIENT_RESULTS:
        raise InvalidInputError(f"A question can have {MAX_CLIENT_RESULTS} tool results. Ask a new one.")
    return replace(
        channel,
        page_context=_text(channel.page_context, "page context", MAX_PAGE_CONTEXT_LENGTH),
        instructions=_text(channel.instructions, "text of the instructions", MAX_INSTRUCTIONS_LENGTH),
        earlier=None if channel.earlier is None else _latest(channel.earlier),
    )


def _text(text: str, what: str, limit: int) -> str:
    if len(text := storable(text).strip()) > limit:
        raise InvalidInputError(f"The {what} has {len(text):,} characters. Shorten it to {limit:,} or fewer.")
    return text


def _latest(turns: Sequence[EarlierTurn]) -> list[EarlierTurn]:
    kept, room = [], _EARLIER_LENGTH_KEPT
    for turn in reversed(turns[-_TURNS_KEPT:]):
        question, answer = storable(turn.question[:_TURN_LENGTH_KEPT]), storable(turn.answer[:_TURN_LENGTH_KEPT])
        if (room := room - len(question) - len(answer)) < 0:
            break
        kept.append(EarlierTurn(question, answer))
    return kept[::-1]


def _check_tools(tools: Sequence[ToolSpec], taken: Collection[str]) -> None:
    if len(tools) > MAX_CLIENT_TOOLS:
        raise InvalidInputError(f"A question can bring {MAX_CLIENT_TOOLS} tools at most. Leave some out.")
    names: set[str] = set()
    room = MAX_CLIENT_TOOLS_LENGTH
    for tool in tools:
        name = storable(tool.name[:100])
        if not _NAME.fullmatch(tool.name):
            raise InvalidInputError(f"“{name}” cannot name a tool. Use 1 to 64 of A-Z, a-z, 0-9, _ and -.")
        if name in taken or name in names:
            whose = "One of the server's tools" if name in taken else "Another of your tools"
            raise InvalidInputError(f"{whose} is named “{name}” already. Give this one another name.")
        names.add(name)
        if _is_too_deep(tool.parameters):
            raise InvalidInputError(f"The parameters of “{name}” are over {_MOST_NESTING} levels deep. Flatten them.")
        if (room := room - len(tool.description) - len(json.dumps(tool.parameters, ensure_ascii=False))) < 0:
            raise InvalidInputError(
                f"The tools take over {MAX_CLIENT_TOOLS_LENGTH:,} characters to describe. Shorten or drop some."
            )
        _check_parameters(tool)


def _check_parameters(tool: ToolSpec) -> None:
    if tool.parameters.get("type", "object") != "object":
        raise InvalidInputError(f"The parameters of “{tool.name}” must be a JSON schema of type “object”.")
    try:
        Draft202012Validator.check_schema(outline(tool.parameters))
    except SchemaError as error:
        place = storable(error.json_path[:200])
        raise InvalidInputError(f"The parameters of “{tool.name}” are no JSON schema. Correct {place}.") from error


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(_MOST_NESTING):
        parts = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        if not (level := [item for part in parts for item in part]):
            return False
    return True
