"""Citewell's messages in pydantic-ai's terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from pydantic_ai import messages as wire

from citewell.models.chat import AssistantMessage, Message, SystemMessage, ToolMessage, UserMessage


@dataclass(frozen=True)
class Replay:
    author: object
    response: wire.ModelResponse


def to_wire(messages: Sequence[Message], reader: object) -> list[wire.ModelMessage]:
    result: list[wire.ModelMessage] = []
    for _, run in groupby(messages, key=lambda message: isinstance(message, AssistantMessage)):
        parts: list[wire.ModelRequestPart] = []
        for message in run:
            if isinstance(message, AssistantMessage):
                result.append(_response(message, reader))
            else:
                parts.append(_request_part(message))
        if parts:
            result.append(wire.ModelRequest(parts))
    return result


def _request_part(message: SystemMessage | UserMessage | ToolMessage) -> wire.ModelRequestPart:
    if isinstance(message, SystemMessage):
        return wire.SystemPromptPart(message.text)
    if isinstance(message, ToolMessage):
        return wire.ToolReturnPart(message.call.name, message.text, tool_call_id=message.call.id)
    images = [wire.BinaryContent(image.data, media_type=image.media_type) for image in message.images]
    return wire.UserPromptPart([message.text, *images] if images else message.text)


def _response(message: AssistantMessage, reader: object) -> wire.ModelResponse:
    """Signed reasoning goes back only to the model that wrote it, and with the text and calls that the loop kept."""
    replay = message.replay
    original = replay.response if isinstance(replay, Replay) and replay.author is reader else wire.ModelResponse([])
    signed = {part.tool_call_id: part for part in original.parts if isinstance(part, wire.ToolCallPart)}
    parts: list[wire.ModelResponsePart] = [part for part in original.parts if isinstance(part, wire.ThinkingPart)]
    if message.text:
        parts.append(wire.TextPart(message.text))
    for call in message.tool_calls:
        parts.append(signed.get(call.id) or wire.ToolCallPart(call.name, call.arguments, tool_call_id=call.id))
    return wire.ModelResponse(parts, model_name=original.model_name, provider_name=original.provider_name)
