"""A run as a chat completion, whole or in chunks."""

import json
import re
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

import msgspec

from citewell.core.errors import CitewellError, UnavailableError
from citewell.core.events import FinalEvent, GuardEvent, ThinkingEvent
from citewell.core.languages import Language
from citewell.protocols.answer_text import answer_text
from citewell.protocols.openai.errors import MODEL, FilteredError
from citewell.protocols.openai.requests import CompletionRequest
from citewell.runs.live import LiveRun

Json = dict[str, Any]

# Clients that fade text in do so by the chunk.
_PIECE = re.compile(r".{1,40}\S{0,40}", re.DOTALL)


class Completion:
    def __init__(self, request: CompletionRequest, run: LiveRun, language: Language) -> None:
        self._request = request
        self._run = run
        self._language = language
        self._head = {"id": f"chatcmpl-{run.id}", "created": int(time.time()), "model": MODEL}

    async def whole(self) -> Json:
        final = await self._run.result()
        message = self._message(final)
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": _finish_reason(message)}
        return {**self._head, "object": "chat.completion", "choices": [choice], **self._usage(), **_evidence(final)}

    async def frames(self, as_error: Callable[[Exception], Json]) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._chunks():
                yield _frame(chunk)
        except CitewellError as error:
            yield _frame(as_error(error))
        yield b"data: [DONE]\n\n"

    async def _chunks(self) -> AsyncIterator[Json]:
        """No token of the draft is passed on: the check may yet change it, and this format takes nothing back."""
        yield self._chunk({"role": "assistant", "content": ""})
        async for batch in self._run.batches():
            if thinking := "".join(event.text for _, event in batch if isinstance(event, ThinkingEvent)):
                yield self._chunk({"reasoning_content": thinking})
        final = await self._run.result()
        message = self._message(final)
        for piece in _PIECE.findall(message["content"] or ""):
            yield self._chunk({"content": piece})
        for index, call in enumerate(message.get("tool_calls", ())):
            yield self._chunk({"tool_calls": [{"index": index, **call}]})
        yield self._chunk({}, _finish_reason(message)) | _evidence(final)
        if self._request.stream_options and self._request.stream_options.include_usage:
            yield self._chunk({}) | {"choices": []} | self._usage()

    def _chunk(self, delta: Json, finish_reason: str | None = None) -> Json:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
        return {**self._head, "object": "chat.completion.chunk", "choices": [choice]}

    def _message(self, final: FinalEvent) -> Json:
        if final.outcome == "stopped":
            raise UnavailableError("The answer was stopped before it was finished. Ask again.")
        if final.outcome == "failed":
            is_blocked = any(isinstance(event, GuardEvent) and event.guard == "blocked" for event in self._run.events)
            raise (FilteredError if is_blocked else UnavailableError)(final.answer)
        if not final.pending:
            return {"role": "assistant", "content": answer_text(final, self._language)}
        calls = [
            {"id": each.call_id, "type": "function", "function": {"name": each.name, "arguments": each.arguments}}
            for each in (final.pending[:1] if self._request.parallel_tool_calls is False else final.pending)
        ]
        return {"role": "assistant", "content": None, "tool_calls": calls}

    def _usage(self) -> Json:
        read, written = self._run.input_tokens, self._run.output_tokens
        return {"usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}}


def _finish_reason(message: Json) -> str:
    return "tool_calls" if "tool_calls" in message else "stop"


def _evidence(final: FinalEvent) -> Json:
    return {"citewell": msgspec.to_builtins(final.as_answer())}


def _frame(data: Json) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()
