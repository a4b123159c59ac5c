"""Personal data is hidden from the model, and in what the model writes."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from citewell.assistant.guardrails.personal_data import StreamMask, mask
from citewell.assistant.middleware import CallModel, Middleware
from citewell.assistant.sources import Sources
from citewell.core.settings import Settings
from citewell.models.chat import (
    AssistantMessage,
    ChatRequest,
    Delta,
    Finished,
    Message,
    Restarted,
    TextDelta,
    ThinkingDelta,
    ToolCall,
)


class Masking(Middleware):
    async def around_model(self, request: ChatRequest, proceed: CallModel) -> AsyncGenerator[Delta, None]:
        messages = await asyncio.to_thread(lambda: [_masked(message) for message in request.messages])
        text, thinking = StreamMask(), StreamMask()
        async with aclosing(proceed(replace(request, messages=messages))) as deltas:
            async for delta in deltas:
                ready: list[Delta]
                match delta:
                    case ThinkingDelta():
                        ready = [ThinkingDelta(thinking.feed(delta.text))]
                    case TextDelta():
                        ready = [ThinkingDelta(thinking.flush()), TextDelta(text.feed(delta.text))]
                    case Restarted():
                        text, thinking, ready = StreamMask(), StreamMask(), [delta]
                    case Finished():
                        end = replace(delta, tool_calls=_masked_calls(delta.tool_calls))
                        ready = [ThinkingDelta(thinking.flush()), TextDelta(text.flush()), end]
                for each in ready:
                    if isinstance(each, Restarted | Finished) or each.text:
                        yield each


def as_the_model_saw(sources: Sources, settings: Settings) -> Sources:
    """For the check, which would otherwise reject a sentence over a hidden value."""
    return sources.rewritten(mask) if settings.mask_personal_data else sources


def _masked(message: Message) -> Message:
    if isinstance(message, AssistantMessage):
        message = replace(message, tool_calls=_masked_calls(message.tool_calls))
    return replace(message, text=mask(message.text))


def _masked_calls(calls: tuple[ToolCall, ...]) -> tuple[ToolCall, ...]:
    return tuple(replace(call, arguments=mask(call.arguments)) for call in calls)
