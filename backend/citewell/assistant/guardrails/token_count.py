"""Adds up the tokens that models report for one run."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from citewell.assistant.middleware import CallModel, Middleware
from citewell.models.chat import ChatRequest, Delta, Finished, believed
from citewell.runs.live import LiveRun


class TokenCount(Middleware):
    def __init__(self, run: LiveRun) -> None:
        self._run = run

    async def around_model(self, request: ChatRequest, proceed: CallModel) -> AsyncGenerator[Delta, None]:
        async with aclosing(proceed(request)) as deltas:
            async for delta in deltas:
                if isinstance(delta, Finished):
                    self._run.input_tokens += believed(delta.input_tokens)
                    self._run.output_tokens += believed(delta.output_tokens)
                yield delta
