"""From a list of messages to one question, and what its channel adds to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from citewell.assistant.data.desk import Where
from citewell.core.text import storable
from citewell.models.chat import ToolCall, ToolMessage, ToolSpec
from citewell.protocols.answer_text import choices_in, without_sources
from citewell.protocols.choosing import chosen
from citewell.protocols.openai.errors import refusal
from citewell.protocols.openai.requests import ChatMessage, CompletionRequest, Part
from citewell.runs.channels import Channel, EarlierTurn

_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_TURNS_READ = 100


@dataclass(frozen=True)
class Reading:
    question: str
    images: list[str]
    where: Where
    channel: Channel


@dataclass
class _Exchange:
    asked: ChatMessage
    after: list[ChatMessage] = field(default_factory=list)


def read(request: CompletionRequest, channel: Channel) -> Reading:
    *before, last = _exchanges(request.messages)[-_TURNS_READ:]
    earlier: list[EarlierTurn] = []
    for exchange in before:
        answers = [_text(message) for message in exchange.after if message.role == "assistant"]
        # Some providers refuse an empty message, which is what an image alone leaves.
        question, _ = _meant(_text(exchange.asked) or "(No text.)", earlier)
        earlier.append(EarlierTurn(question, without_sources(answers[-1]) if answers else ""))
    question, data_source = _meant(_text(last.asked), earlier)
    wishes = [_text(message) for message in request.messages if message.role in {"system", "developer"}]
    channel = replace(
        channel,
        client_tools=[] if request.tool_choice == "none" else list(_tools(request)),
        client_results=_results(last.after),
        earlier=earlier,
        instructions="\n\n".join(filter(None, wishes)),
    )
    where = Where(request.collections, request.data_source or data_source)
    return Reading(question, list(_images(last.asked)), where, channel)


def _exchanges(messages: Sequence[ChatMessage]) -> list[_Exchange]:
    exchanges: list[_Exchange] = []
    for message in messages:
        if message.role == "user":
            exchanges.append(_Exchange(message))
        elif exchanges and message.role in {"assistant", "tool"}:
            exchanges[-1].after.append(message)
    if not exchanges:
        raise refusal("messages", "There is no question. Add a message with the role user.")
    return exchanges


def _meant(text: str, earlier: Sequence[EarlierTurn]) -> tuple[str, str | None]:
    """The question and its data source, where the text picks a choice that the last answer offered."""
    choice = chosen(text, choices_in(earlier[-1].answer, earlier[-1].question)) if earlier else None
    return (choice.question, choice.data_source) if choice else (text, None)


def _parts(message: ChatMessage) -> list[Part]:
    content = message.content if isinstance(message.content, list) else [message.content or ""]
    return [Part("text", part) if isinstance(part, str) else part for part in content]


def _text(message: ChatMessage) -> str:
    return storable("\n".join(filter(None, (part.text or part.refusal for part in _parts(message))))).strip()


def _images(message: ChatMessage) -> Iterator[str]:
    for part in _parts(message):
        if part.type == "image_url" and part.image_url:
            yield part.image_url if isinstance(part.image_url, str) else part.image_url.url
        elif part.type != "text":
            advice = "Send text and image_url parts, and upload files to a collection."
            raise refusal("messages", f"A content part of the type “{part.type[:50]}” cannot be read. {advice}")


def _tools(request: CompletionRequest) -> Iterator[ToolSpec]:
    for tool in request.tools or ():
        if tool.type != "function" or (function := tool.function) is None:
            raise refusal("tools", "Only tools of the type function are supported, each with its `function`.")
        if not _TOOL_NAME.fullmatch(function.name):
            raise refusal("tools", "Name each tool with 1 to 64 letters, digits, underscores or hyphens.")
        schema = function.parameters or {"type": "object", "properties": {}}
        yield ToolSpec(function.name, function.description or "", schema)


def _results(messages: Sequence[ChatMessage]) -> list[ToolMessage]:
    waiting: dict[str | None, ToolCall] = {}
    results = []
    for message in messages:
        if message.role == "tool":
            if (call := waiting.pop(message.tool_call_id, None)) is None:
                raise refusal("messages", "A tool message answers no call. Send the assistant's `tool_calls` first.")
            results.append(ToolMessage(_text(message), call))
        elif message.tool_calls:
            for each in message.tool_calls:
                waiting[each.id] = ToolCall(each.id, each.function.name, each.function.arguments)
        elif message is messages[-1] and _text(message):
            raise refusal("messages", "An answer cannot be continued. End with a user message or a tool's result.")
    if waiting:
        raise refusal("messages", "A tool call has no result. Send a tool message for each of the `tool_calls`.")
    return results
