"""An ordered chain around each model call and tool call. The first in the list is outermost."""

from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from citewell.core.errors import CitewellError
from citewell.models.chat import ChatModel, ChatRequest, Delta, ToolCall
from citewell.tools.executor import CallTool as CallTool

CallModel = Callable[[ChatRequest], AsyncGenerator[Delta, None]]


class BlockedError(CitewellError):
    """Ends the run with this message in place of an answer. Around a tool call, it goes back to the model."""


class Middleware:
    """Override either method. It may change what goes in or comes out, or raise BlockedError."""

    def around_model(self, request: ChatRequest, proceed: CallModel) -> AsyncGenerator[Delta, None]:
        return proceed(request)

    async def around_tool(self, call: ToolCall, proceed: CallTool) -> str:
        return await proceed(call)


@dataclass(frozen=True)
class WrappedModel:
    model: ChatModel
    chain: Sequence[Middleware]

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def context_tokens(self) -> int:
        return self.model.context_tokens

    @property
    def calls_tools(self) -> bool:
        return self.model.calls_tools

    def stream(self, request: ChatRequest) -> AsyncGenerator[Delta, None]:
        proceed: CallModel = self.model.stream
        for link in reversed(self.chain):
            proceed = partial(link.around_model, proceed=proceed)
        return proceed(request)


def wrap_tool_call(proceed: CallTool, chain: Sequence[Middleware]) -> CallTool:
    for link in reversed(chain):
        proceed = partial(link.around_tool, proceed=proceed)
    return proceed
