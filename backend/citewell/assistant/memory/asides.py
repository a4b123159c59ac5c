"""A small job for a model beside the answer, kept within its context."""

from citewell.assistant.agent.side_calls import complete
from citewell.assistant.memory.fitting import TokenMeter, fit, reply_room
from citewell.models.chat import ChatModel, Message, SystemMessage, UserMessage


async def ask_aside(model: ChatModel, instructions: str, task: UserMessage, *, max_tokens: int, purpose: str) -> str:
    # No reported usage corrects this estimate, so it keeps further from the limit.
    limit = model.context_tokens * 3 // 4
    messages: list[Message] = [SystemMessage(instructions), task]
    messages = fit(messages, (), limit=limit, meter=TokenMeter(), question_at=1)
    max_tokens = min(max_tokens, reply_room(model.context_tokens))
    return (await complete(model, messages, max_tokens=max_tokens, purpose=purpose)).strip()
