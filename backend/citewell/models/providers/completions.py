"""The JSON of OpenAI's chat completions, read as leniently as the servers that imitate it require."""

import base64
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from citewell.models.chat import (
    AssistantMessage,
    Delta,
    Finished,
    Message,
    SystemMessage,
    TextDelta,
    ThinkingDelta,
    ToolCall,
    ToolMessage,
)
from citewell.models.providers.adapter import ProviderError
from citewell.models.service import message_in


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _Fragment(msgspec.Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    extra_content: Any = None


class _Part(msgspec.Struct):
    text: str = ""


class _Change(msgspec.Struct):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[_Fragment] | None = None


class _Choice(msgspec.Struct):
    delta: _Change | None = None
    message: _Change | None = None
    """From a server that does not stream."""
    finish_reason: str | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(msgspec.Struct):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


@dataclass
class _Call:
    id: str
    name: str = ""
    arguments: str = ""
    extra_content: Any = None
    """Where Gemini's compatible endpoint puts the signature that it wants back."""


@dataclass
class Completion:
    """A reply as its chunks arrive, and afterwards what is replayed of it."""

    author: object
    calls: list[_Call] = field(default_factory=list)
    reasoning: dict[str, str] = field(default_factory=dict)
    _at_index: dict[int | None, _Call] = field(default_factory=dict)
    _usage: _Usage = field(default_factory=_Usage)
    _finish_reason: str | None = None

    def take(self, data: bytes) -> Iterator[Delta]:
        try:
            chunk = msgspec.json.decode(data, type=_Chunk)
        except (msgspec.DecodeError, UnicodeError):
            raise ProviderError("Its reply is no chat completion. The address usually ends in /v1") from None
        if chunk.error:
            raise ProviderError(message_in({"error": chunk.error}) or str(chunk.error))
        self._usage = chunk.usage or self._usage
        if not chunk.choices:
            return
        choice = chunk.choices[0]
        self._finish_reason = choice.finish_reason or self._finish_reason
        if not (change := choice.delta or choice.message):
            return
        if thought := change.reasoning_content or change.reasoning:
            name = "reasoning_content" if change.reasoning_content else "reasoning"
            self.reasoning[name] = self.reasoning.get(name, "") + thought
            yield ThinkingDelta(thought)
        content = change.content or change.refusal
        if text := "".join(part.text for part in content) if isinstance(content, list) else content:
            yield TextDelta(text)
        for fragment in change.tool_calls or ():
            self._add(fragment)

    def finished(self) -> Finished:
        if self._finish_reason in {None, "error"}:
            raise ProviderError("The stream ended before the reply did")
        return Finished(
            tuple(ToolCall(call.id, call.name, call.arguments or "{}") for call in self.calls),
            self._usage.prompt_tokens or None,
            self._usage.completion_tokens or None,
            cut_short=self._finish_reason == "length",
            replay=self,
        )

    def _add(self, fragment: _Fragment) -> None:
        function = fragment.function or _Function()
        call = self._at_index.get(fragment.index)
        # Some servers give every call the index 0, or none, and some repeat the name in every fragment.
        is_another = fragment.id != call.id if call and fragment.id else fragment.index is None
        if call is None or (call.name and function.name and is_another):
            is_usable = fragment.id and all(each.id != fragment.id for each in self.calls)
            call = _Call(fragment.id if fragment.id and is_usable else f"call_{secrets.token_hex(8)}")
            self._at_index[fragment.index] = call
            self.calls.append(call)
        arguments = function.arguments or ""
        call.name = call.name or function.name or ""
        call.arguments += arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
        call.extra_content = call.extra_content or fragment.extra_content


def to_json(message: Message, reader: object) -> dict[str, Any]:
    if isinstance(message, SystemMessage):
        return {"role": "system", "content": message.text}
    if isinstance(message, ToolMessage):
        return {"role": "tool", "tool_call_id": message.call.id, "content": message.text}
    if isinstance(message, AssistantMessage):
        return _assistant(message, reader)
    if not message.images:
        return {"role": "user", "content": message.text}
    urls = [f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}" for image in message.images]
    images = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return {"role": "user", "content": [{"type": "text", "text": message.text}, *images]}


def _assistant(message: AssistantMessage, reader: object) -> dict[str, Any]:
    if not message.tool_calls:
        return {"role": "assistant", "content": message.text}
    replay = message.replay
    original = replay if isinstance(replay, Completion) and replay.author is reader else Completion(reader)
    extras = {call.id: {"extra_content": call.extra_content} for call in original.calls if call.extra_content}
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": _an_object(call.arguments)}}
        | extras.get(call.id, {})
        for call in message.tool_calls
    ]
    # DeepSeek refuses a turn with tool calls that comes back without its reasoning.
    return {"role": "assistant", "content": message.text, "tool_calls": calls, **original.reasoning}


def _an_object(arguments: str) -> str:
    """vLLM and Ollama parse the arguments of earlier calls, and refuse the request if they cannot."""
    try:
        msgspec.json.decode(arguments, type=dict)
    except (msgspec.DecodeError, RecursionError):
        return msgspec.json.encode({"invalid_json": arguments}).decode()
    return arguments
