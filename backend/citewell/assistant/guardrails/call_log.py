"""A line for each model call and tool call, without anything that was said."""

import logging
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from citewell.assistant.middleware import CallModel, CallTool, Middleware
from citewell.models.chat import ChatRequest, Delta, Finished, ToolCall

logger = logging.getLogger("citewell.calls")


class CallLog(Middleware):
    async def around_model(self, request: ChatRequest, proceed: CallModel) -> AsyncGenerator[Delta, None]:
        began, end = time.perf_counter(), None
        try:
            async with aclosing(proceed(request)) as deltas:
                async for delta in deltas:
                    end = delta if isinstance(delta, Finished) else end
                    yield delta
        finally:
            tokens = f" input_tokens={end.input_tokens} output_tokens={end.output_tokens}" if end else ""
            logger.info("model purpose=%s finished=%s ms=%d%s", request.purpose, bool(end), _since(began), tokens)

    async def around_tool(self, call: ToolCall, proceed: CallTool) -> str:
        began, result = time.perf_counter(), None
        try:
            result = await proceed(call)
        finally:
            logger.info("tool name=%.64r finished=%s ms=%d", call.name, result is not None, _since(began))
        return result


def _since(began: float) -> float:
    return (time.perf_counter() - began) * 1000
