"""One plain call to a chat model, for a rewrite, a title or the like."""

from collections.abc import Sequence
from contextlib import aclosing

from citewell.assistant.agent.think_tags import without_thinking
from citewell.core.text import storable
from citewell.models.chat import ChatModel, ChatRequest, Message, Restarted, TextDelta


async def complete(model: ChatModel, messages: Sequence[Message], *, max_tokens: int, purpose: str) -> str:
    """Empty if the model gave nothing but reasoning."""
    parts: list[str] = []
    async with aclosing(model.stream(ChatRequest(messages, max_tokens=max_tokens, purpose=purpose))) as deltas:
        async for delta in deltas:
            if isinstance(delta, TextDelta):
                parts.append(delta.text)
            elif isinstance(delta, Restarted):
                parts.clear()
    return without_thinking(storable("".join(parts)))
